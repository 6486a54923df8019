package reload

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// Stakater Reloader's annotations. The last two are on ConfigMaps and Secrets.
const (
	reloaderAuto   = kubepod.ReloaderDomain + "auto"
	reloaderNames  = kubepod.ReloaderDomain + "reload"
	reloaderSearch = kubepod.ReloaderDomain + "search"
	reloaderPause  = "deployment." + kubepod.ReloaderDomain + "pause-period"
	reloaderMatch  = kubepod.ReloaderDomain + "match"
	reloaderIgnore = kubepod.ReloaderDomain + "ignore"
)

// reloader has a rule for each kind.
type reloader map[string]*reloaderRule

type reloaderRule struct {
	auto, search bool
	// names are those patterns that can be a name as they stand.
	names, excluded []string
	patterns        []*regexp.Regexp
}

// parseReloader reports whether the annotations ask for anything. As in Reloader, the pod's count if the workload has none.
func (r *Request) parseReloader(workload, pod map[string]string) (asks bool) {
	r.reloader = reloader{}
	for _, kind := range []string{kubepod.ConfigMap, kubepod.Secret} {
		prefix, from := strings.ToLower(kind), pod
		typedAuto, typedNames := prefix+"."+reloaderAuto, prefix+"."+reloaderNames
		if slices.ContainsFunc([]string{reloaderAuto, reloaderSearch, typedAuto, typedNames}, func(key string) bool { _, has := workload[key]; return has }) {
			from = workload
		}
		auto, _ := strconv.ParseBool(from[reloaderAuto])
		typed, _ := strconv.ParseBool(from[typedAuto])
		rule := &reloaderRule{auto: auto || typed, search: from[reloaderSearch] == "true", excluded: split(workload[prefix+"s.exclude."+reloaderNames])}
		for _, pattern := range split(from[typedNames]) {
			compiled, err := regexp.Compile("^" + pattern + "$")
			if err != nil {
				r.Err = errors.Join(r.Err, fmt.Errorf("%s: %w", typedNames, err))
				continue
			}
			if rule.patterns = append(rule.patterns, compiled); len(validation.IsDNS1123Subdomain(pattern)) == 0 {
				rule.names = append(rule.names, pattern)
			}
		}
		r.reloader[kind], asks = rule, asks || rule.auto || rule.search || len(split(from[typedNames])) > 0
	}
	if period, has := workload[reloaderPause]; has {
		var err error
		if r.pause, err = time.ParseDuration(period); err != nil {
			r.Err = errors.Join(r.Err, fmt.Errorf("%s must be a duration such as 5m, not %.80q", reloaderPause, period))
		}
	}
	return asks
}

func split(list string) (entries []string) {
	for entry := range strings.SplitSeq(list, ",") {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

// parts are whole objects, since Reloader restarts for any key.
func (r reloader) parts(uses []kubepod.Use, names func(kind string) []string) (parts []Part) {
	for kind, rule := range r {
		found := slices.Clone(rule.names)
		if len(rule.patterns) > len(rule.names) {
			found = append(found, slices.DeleteFunc(slices.Clone(names(kind)), func(name string) bool { return !rule.isNamed(name) })...)
		}
		for _, use := range uses {
			if use.Kind == kind && (rule.auto || rule.search) {
				found = append(found, use.Name)
			}
		}
		for _, name := range found {
			if !slices.Contains(rule.excluded, name) {
				parts = append(parts, Part{Source: kubepod.Source{Kind: kind, Name: name}})
			}
		}
	}
	return parts
}

func (rule *reloaderRule) isNamed(name string) bool {
	return slices.ContainsFunc(rule.patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) })
}

// passesOver is for what only the source's own annotations tell.
func (r reloader) passesOver(source kubepod.Source, s *Summary) bool {
	rule := r[source.Kind]
	return rule != nil && s.exists && (s.ignored || (!rule.auto && !rule.isNamed(source.Name) && !s.matches))
}

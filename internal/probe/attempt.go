package probe

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/kube/mask"
)

// An attempt is one run of a probe. All its words leave through conclude, which hides the credentials that it has used.
type attempt struct {
	*Prober
	timeout time.Duration
	details v1.ProbeDetails
	// target is what is being called, if that is one address.
	target      v1.FailedTarget
	credentials []string
}

// unmeasured is a fault of the probe's own, which says nothing of its target.
type unmeasured struct{ error }

func (u unmeasured) Unwrap() error { return u.error }

// A quoting error has words of the target's, and so a form without them for the status page.
type quoting struct{ public, quote string }

func (q quoting) Error() string { return q.public + q.quote }

// aimAt takes HOST:PORT.
func (a *attempt) aimAt(address string) {
	host, port, _ := net.SplitHostPort(address)
	number, _ := strconv.ParseUint(port, 10, 16)
	a.target = v1.FailedTarget{Host: host, Port: int32(number)}
}

// shortestCredential keeps a value such as "1" from taking ordinary text with it.
const shortestCredential = 4

// conceal notes a credential, which a server may repeat.
func (a *attempt) conceal(credential string) {
	if len(credential) < shortestCredential {
		return
	}
	a.credentials = append(a.credentials, credential)
	// "Bearer abc" is often repeated as "abc".
	if _, token, hasScheme := strings.Cut(credential, " "); hasScheme {
		a.conceal(token)
	}
}

// A plain run is a part of a credential that no escaping changes.
var plainRun = regexp.MustCompile(`[A-Za-z0-9]+`)

// hide takes out each credential, however JSON, HTML or a URL has escaped what stands between its plain runs, and any
// long run by itself.
func (a *attempt) hide(text string) string {
	const longRun, longestEscape, longestGap = 8, 12, 200
	slices.SortFunc(a.credentials, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var long []string
	for _, credential := range a.credentials {
		text = strings.ReplaceAll(text, credential, mask.Mark)
		var pattern strings.Builder
		plain, end := 0, 0
		for i, at := range plainRun.FindAllStringIndex(credential, -1) {
			if i > 0 {
				fmt.Fprintf(&pattern, `.{1,%d}?`, min((at[0]-end)*longestEscape, longestGap))
			}
			run := credential[at[0]:at[1]]
			pattern.WriteString(run)
			if plain, end = plain+len(run), at[1]; len(run) >= longRun {
				long = append(long, run)
			}
		}
		// One that is too long for a pattern has long runs.
		if escaped, err := regexp.Compile(pattern.String()); err == nil && plain >= shortestCredential {
			text = escaped.ReplaceAllLiteralString(text, mask.Mark)
		}
	}
	for _, run := range long {
		text = strings.ReplaceAll(text, run, mask.Mark)
	}
	return text
}

func (a *attempt) conclude(err error) check.Result {
	result := check.Result{ProbeDetails: a.details}
	if err == nil {
		return result
	}
	result.Inconclusive = errors.Is(err, errNoOperator)
	faults := []error{err}
	if joined, several := err.(interface{ Unwrap() []error }); several {
		faults = joined.Unwrap()
	}
	for _, fault := range faults {
		public := fault.Error()
		if q, quotes := errors.AsType[quoting](fault); quotes {
			public = q.public
		}
		result.Errors, result.PublicErrors = append(result.Errors, a.hide(fault.Error())), append(result.PublicErrors, a.hide(public))
	}
	if slices.Equal(result.Errors, result.PublicErrors) {
		result.PublicErrors = nil
	}
	if _, result.Unmeasured = errors.AsType[unmeasured](err); !result.Unmeasured && a.target.Host != "" {
		result.FailedTargets = []v1.FailedTarget{a.target}
	}
	return result.Fit("")
}

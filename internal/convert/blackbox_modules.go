package convert

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/mask"
)

// BlackboxConfig is a configuration file of blackbox_exporter.
type BlackboxConfig struct {
	// From names it in messages.
	From    string                     `json:"-"`
	Modules map[string]json.RawMessage `json:"modules"`
}

// ParseBlackboxConfig takes the exporter's own file, the values of its chart, or the ConfigMap or Secret that holds it.
func ParseBlackboxConfig(from string, content []byte) (BlackboxConfig, error) {
	config, err := parseModules(from, content)
	if err == nil {
		return config, nil
	}
	objects, _ := manifest.Parse(from, content)
	if held := blackboxConfigsIn(objects); len(held) == 1 {
		return held[0], nil
	}
	return config, fmt.Errorf("%s is no configuration of blackbox_exporter: %w", from, err)
}

func parseModules(from string, content []byte) (BlackboxConfig, error) {
	var file struct {
		BlackboxConfig
		Config BlackboxConfig `json:"config"`
	}
	err := yaml.Unmarshal(content, &file)
	if len(file.Modules) == 0 {
		file.Modules = file.Config.Modules
	}
	if file.From = from; err == nil && len(file.Modules) == 0 {
		err = errors.New("it has no modules")
	}
	return file.BlackboxConfig, err
}

// blackboxConfigsIn finds those that ConfigMaps and Secrets hold, under any key.
func blackboxConfigsIn(objects []manifest.Object) []BlackboxConfig {
	var configs []BlackboxConfig
	for _, o := range objects {
		files := map[string]string{}
		var configMap corev1.ConfigMap
		var secret corev1.Secret
		if o.Kind == "ConfigMap" && o.Decode(&configMap) == nil {
			files = configMap.Data
		} else if o.Kind == "Secret" && o.Decode(&secret) == nil {
			for key, content := range secret.Data {
				files[key] = string(content)
			}
			maps.Copy(files, secret.StringData)
		}
		for _, key := range slices.Sorted(maps.Keys(files)) {
			if config, err := parseModules(o.Describe(), []byte(files[key])); err == nil {
				configs = append(configs, config)
			}
		}
	}
	return configs
}

// stockModules mean the same in the exporter's own configuration and in its charts'.
var stockModules = map[string]json.RawMessage{
	"http_2xx":      []byte(`{"prober": "http"}`),
	"http_post_2xx": []byte(`{"prober": "http", "http": {"method": "POST"}}`),
	"tcp_connect":   []byte(`{"prober": "tcp"}`),
	"grpc":          []byte(`{"prober": "grpc", "grpc": {"tls": true}}`),
	"grpc_plain":    []byte(`{"prober": "grpc"}`),
}

// insteadOf has the advice for settings that are in common use.
var insteadOf = map[string]string{
	"proxy_url":              "give the probe's pod HTTP_PROXY and HTTPS_PROXY with a preset",
	"proxy_from_environment": "a probe always uses HTTP_PROXY and HTTPS_PROXY, which a preset can give its pod",
	"validate_answer_rrs":    "list the records that must be there in dns.answers",
	"query_response":         "the probe only connects; a dialogue takes a checker of your own",
	"oauth2":                 "keep a token in a Secret, and send it in a header",
	"body_file":              "put it in a ConfigMap or Secret, for requestBodyFrom",
	"body_size_limit":        "a probe reads at most 1 MiB",
	"min_version":            "a probe takes TLS 1.2 and later",
}

// checkBlackboxConfig is for an object that passes through.
func (c *conversion) checkBlackboxConfig() {
	if !c.convertsProbes || c.OnlyConverted {
		return
	}
	for _, config := range blackboxConfigsIn([]manifest.Object{*c.source}) {
		for _, module := range config.Modules {
			if c.source.Kind == "Secret" || mask.Text(string(module)) != string(module) {
				c.lose("data", "it passes through with the credentials of its modules; to keep it out of the output, give it with --blackbox-config")
				return
			}
		}
	}
}

// blackboxModule returns nil, and says why, for one that is unknown or has no equivalent.
func (c *conversion) blackboxModule(name string) (*module, error) {
	const giveIt = "add the exporter's ConfigMap to the files, or give its configuration with --blackbox-config"
	configs := c.blackbox()
	c.convertsProbes = true
	having := slices.DeleteFunc(slices.Clone(configs), func(config BlackboxConfig) bool { return config.Modules[name] == nil })
	switch {
	case len(configs) == 0 && stockModules[name] != nil:
		c.lose("spec.module", "it is taken for the exporter's stock module "+name+"; to be sure, "+giveIt)
		having = []BlackboxConfig{{From: "the stock modules", Modules: stockModules}}
	case len(having) == 0:
		c.lose("spec.module", fmt.Sprintf("the module %q is unknown; %s", name, giveIt)+keepProbe)
		return nil, nil
	}
	for _, other := range having {
		if !bytes.Equal(other.Modules[name], having[0].Modules[name]) {
			c.lose("spec.module", fmt.Sprintf("%s and %s give %q different meanings; choose one with --blackbox-config", having[0].From, other.From, name)+keepProbe)
			return nil, nil
		}
	}

	m, holder := &module{name: name}, manifest.Object{Position: manifest.Position{File: having[0].From}, JSON: having[0].Modules[name]}
	holder.Kind, holder.Name = "module", name
	unknown, corrections, err := holder.DecodeLoosely(m)
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"http", "tcp", "dns", "grpc"}, m.Prober) {
		c.lose(m.field("prober"), fmt.Sprintf("there is no %q probe", m.Prober)+keepProbe)
		return nil, nil
	}
	for _, correction := range corrections {
		c.note("%s", m.field(correction))
	}
	for _, field := range unknown {
		instead := cmp.Or(insteadOf[field[strings.LastIndex(field, ".")+1:]], "correct it if it is misspelt, or keep the exporter if it matters")
		c.lose(m.field(field), "it has no equivalent, so it is left out; "+instead)
	}
	return m, nil
}

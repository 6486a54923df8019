package check

import (
	"net/url"
	"strings"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/mask"
)

// Redact writes a URL without its user and the values of its query. Nothing says which of those is a credential.
func Redact(u *url.URL) string {
	plain := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}
	if u.RawQuery == "" {
		return plain.String()
	}
	return plain.String() + "?" + redactQuery(u.RawQuery)
}

func redactQuery(query string) string {
	parameters := strings.Split(query, "&")
	for i, parameter := range parameters {
		parameters[i] = mask.Mark
		// What ends in = may be a bare token in base64.
		if name, value, _ := strings.Cut(parameter, "="); strings.Trim(value, "=") != "" {
			parameters[i] = name + "=" + mask.Mark
		}
	}
	return strings.Join(parameters, "&")
}

// redactStored is for the errors that release 0.1.0 stored, which have the whole query.
func redactStored(c *v1.SyntheticCheck) {
	if c.Spec.Probe == nil || c.Spec.Probe.HTTP == nil {
		return
	}
	u, err := url.Parse(c.Spec.Probe.HTTP.URL)
	if err != nil || u.RawQuery == "" {
		return
	}
	hide := strings.NewReplacer("?"+u.RawQuery, "?"+redactQuery(u.RawQuery)).Replace
	for _, run := range c.Status.Runs {
		for i := range run.Errors {
			run.Errors[i] = hide(run.Errors[i])
		}
	}
	for i := range c.Status.Conditions {
		c.Status.Conditions[i].Message = hide(c.Status.Conditions[i].Message)
	}
}

package check

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check/expect"
	"github.com/podsteward/podsteward/internal/kube/mask"
)

// Validate returns the mistakes that the CRD cannot see.
func Validate(spec *v1.SyntheticCheckSpec) field.ErrorList {
	probe, path := ptr.Deref(spec.Probe, v1.Probe{}), field.NewPath("spec", "probe")
	var invalid field.ErrorList
	if probe.HTTP != nil && probe.HTTP.Expect != "" {
		if _, err := expect.Compile(probe.HTTP.Expect); err != nil {
			invalid = append(invalid, field.Invalid(path.Child("http", "expect"), field.OmitValueType{}, err.Error()))
		}
	}
	if probe.Services != nil {
		if _, err := metav1.LabelSelectorAsSelector(&probe.Services.Selector); err != nil {
			invalid = append(invalid, field.Invalid(path.Child("services", "selector"), field.OmitValueType{}, err.Error()))
		}
	}
	return invalid
}

// Advise returns the warnings for a valid check that is being applied.
func Advise(spec *v1.SyntheticCheckSpec, now time.Time) []string {
	var warnings []string
	if _, err := NextRun(&v1.SyntheticCheck{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(now)}, Spec: *spec}, now); err != nil {
		warnings = append(warnings, "the check will never run by itself: "+err.Error())
	}
	for _, doubt := range doubtsAbout(ptr.Deref(spec.Probe, v1.Probe{})) {
		warnings = append(warnings, "spec.probe."+doubt)
	}
	return warnings
}

// doubtsAbout only warns, since a release has accepted most of these.
func doubtsAbout(probe v1.Probe) (doubts []string) {
	note := func(holds bool, doubt string) {
		if holds {
			doubts = append(doubts, doubt)
		}
	}
	address := func(kind string, p v1.TCPProbe) {
		_, port, _ := net.SplitHostPort(p.Address)
		_, err := strconv.ParseUint(port, 10, 16)
		note(err != nil, kind+".address: it is no HOST:PORT with a port up to 65535")
	}
	trust := func(kind string, t v1.Trust) {
		note(t.CABundle != "" && !strings.Contains(t.CABundle, "-----BEGIN CERTIFICATE"), kind+".caBundle: it must be PEM, and not in base64")
	}
	switch {
	case probe.HTTP != nil:
		p := probe.HTTP
		for _, header := range ptr.Deref(p.Headers, nil) {
			note(IsCredential(header), "http.headers: all who may read the check can see the value of "+header.Name+"; use valueFrom.secretKeyRef")
		}
		note(mask.Text(p.RequestBody) != p.RequestBody, "http.requestBody: it seems to hold a credential, which all who may read the check can see; use requestBodyFrom.secretKeyRef")
		note(p.Method == "HEAD" && p.Body != "", "http.body: the response to HEAD has none") //nolint:usestdlibvars // A pure package has no net/http.
		trust("http", p.Trust)
	case probe.TCP != nil:
		address("tcp", *probe.TCP)
	case probe.GRPC != nil:
		address("grpc", probe.GRPC.TCPProbe)
		trust("grpc.tls", ptr.Deref(probe.GRPC.TLS, v1.GRPCSecurity{}).Trust)
	case probe.TLS != nil:
		address("tls", probe.TLS.TCPProbe)
		trust("tls", probe.TLS.Trust)
	case probe.DNS != nil:
		note(strings.ContainsAny(probe.DNS.Name, "/ "), "dns.name: it must be a host name, and no URL")
		for _, answer := range ptr.Deref(probe.DNS.Answers, nil) {
			note(slices.Contains([]string{"", "A", "AAAA"}, probe.DNS.Type) && net.ParseIP(answer) == nil, "dns.answers: "+strconv.Quote(answer)+" is no IP address; set type to that of the record")
		}
	}
	return doubts
}

// IsCredential reports whether a header has one written out in the spec.
func IsCredential(header v1.HTTPHeader) bool {
	return header.Value != "" && (mask.Variable(header.Name, header.Value) != header.Value ||
		slices.Contains([]string{"authorization", "proxy-authorization", "cookie"}, strings.ToLower(header.Name)))
}

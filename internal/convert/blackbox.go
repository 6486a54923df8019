package convert

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// A module has those of blackbox_exporter's settings that have an equivalent or need no action. Any other is reported.
type module struct {
	name    string
	Prober  string     `json:"prober"`
	Timeout string     `json:"timeout"`
	HTTP    httpModule `json:"http"`
	TCP     struct {
		ipSettings `json:",inline"`
		TLS        bool        `json:"tls"`
		TLSConfig  tlsSettings `json:"tls_config"`
	} `json:"tcp"`
	GRPC struct {
		ipSettings `json:",inline"`
		Service    string      `json:"service"`
		TLS        bool        `json:"tls"`
		TLSConfig  tlsSettings `json:"tls_config"`
	} `json:"grpc"`
	DNS struct {
		ipSettings  `json:",inline"`
		QueryName   string   `json:"query_name"`
		QueryType   string   `json:"query_type"`
		ValidRcodes []string `json:"valid_rcodes"`
		Transport   string   `json:"transport_protocol"`
	} `json:"dns"`
}

type ipSettings struct {
	Preferred string `json:"preferred_ip_protocol"`
	Fallback  *bool  `json:"ip_protocol_fallback"`
}

type tlsSettings struct {
	InsecureSkipVerify bool   `json:"insecure_skip_verify"`
	ServerName         string `json:"server_name"`
	CA                 string `json:"ca"`
	CAFile             string `json:"ca_file"`
	CertFile           string `json:"cert_file"`
	KeyFile            string `json:"key_file"`
}

func (m *module) field(path string) string { return "module " + m.name + ": " + path }

// secretName is that of what the user has to create for a module.
func (m *module) secretName(suffix string) string {
	return strings.Trim("blackbox-"+strings.Trim(notInName.ReplaceAllString(strings.ToLower(m.name), "-"), "-")+"-"+suffix, "-")
}

// translate reports what is lost, once, and returns what makes the probe for each target.
func (m *module) translate(c *conversion) func(target string) (*v1.Probe, error) {
	switch m.Prober {
	case "http":
		return m.http(c)
	case "dns":
		return m.dns(c)
	case "grpc":
		m.families(c, m.GRPC.ipSettings)
		probe, port := v1.GRPCProbe{Service: m.GRPC.Service}, "80"
		if m.GRPC.TLS {
			probe.TLS, port = &v1.GRPCSecurity{ServerName: m.GRPC.TLSConfig.ServerName, Trust: m.trust(c, m.GRPC.TLSConfig)}, "443"
		}
		return func(target string) (*v1.Probe, error) {
			if _, address, hasScheme := strings.Cut(target, "://"); hasScheme {
				target = address
			}
			own := probe
			own.Address = target
			if !strings.Contains(target, ":") {
				own.Address += ":" + port
			}
			return &v1.Probe{GRPC: &own}, checkAddress(own.Address)
		}
	}
	m.families(c, m.TCP.ipSettings)
	trust := m.trust(c, m.TCP.TLSConfig)
	return func(target string) (*v1.Probe, error) {
		address := v1.TCPProbe{Address: target}
		if !m.TCP.TLS {
			return &v1.Probe{TCP: &address}, checkAddress(target)
		}
		// The exporter leaves the days that are left to an alert.
		return &v1.Probe{TLS: &v1.TLSProbe{TCPProbe: address, ServerName: m.TCP.TLSConfig.ServerName, MinDaysLeft: new(int32(0)), Trust: trust}}, checkAddress(target)
	}
}

func checkAddress(address string) error {
	host, port, _ := net.SplitHostPort(address)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" || strings.ContainsAny(host, "/ ") {
		return errors.New("it is not HOST:PORT")
	}
	return nil
}

func (m *module) families(c *conversion, ip ipSettings) {
	if !ptr.Deref(ip.Fallback, true) {
		c.lose(m.field(m.Prober+".ip_protocol_fallback"), "a probe takes any address that answers, of either family")
	} else if ip.Preferred != "" {
		c.note("%s: a probe tries both families", m.field(m.Prober+".preferred_ip_protocol"))
	}
}

func (m *module) trust(c *conversion, from tlsSettings) v1.Trust {
	trust := v1.Trust{InsecureSkipVerify: from.InsecureSkipVerify, CABundle: from.CA}
	if from.CAFile != "" {
		ref := &v1.KeyRef{Name: m.secretName("ca"), Key: "ca.crt"}
		trust.CABundleFrom = &v1.ValueSource{ConfigMapKeyRef: ref}
		c.lose(m.field(m.Prober+".tls_config.ca_file"), fmt.Sprintf("create the ConfigMap %s, with %s as its key %s", ref.Name, from.CAFile, ref.Key))
	}
	if from.CertFile+from.KeyFile != "" {
		trust.ClientCertificate = &v1.SecretRef{SecretName: m.secretName("tls")}
		c.lose(m.field(m.Prober+".tls_config.cert_file"), fmt.Sprintf("create the Secret %s, with %s as tls.crt and %s as tls.key", m.secretName("tls"), from.CertFile, from.KeyFile))
	}
	return trust
}

func (m *module) dns(c *conversion) func(string) (*v1.Probe, error) {
	from, kind := m.DNS, strings.ToUpper(m.DNS.QueryType)
	m.families(c, from.ipSettings)
	if !slices.Contains([]string{"A", "AAAA", "CAA", "CNAME", "MX", "NS", "PTR", "SOA", "SRV", "TXT"}, kind) {
		c.lose(m.field("dns.query_type"), cmp.Or(kind, "ANY")+" is not offered, so the probe asks for an address")
		kind = ""
	}
	if slices.ContainsFunc(from.ValidRcodes, func(code string) bool { return code != "NOERROR" }) {
		c.lose(m.field("dns.valid_rcodes"), "only NOERROR passes")
	}
	if from.Transport == "tcp" {
		c.lose(m.field("dns.transport_protocol"), "a probe uses TCP only for an answer that is too large for UDP")
	}
	c.note("%s: an answer with no record of the type fails, which the exporter lets pass", m.field("dns"))
	return func(target string) (*v1.Probe, error) {
		if from.QueryName == "" || target == "" || strings.ContainsAny(target, "/ ") {
			return nil, errors.New("it is no name server's address, or its module has no query_name")
		}
		return &v1.Probe{DNS: &v1.DNSProbe{Name: from.QueryName, Type: kind, Server: target}}, nil
	}
}

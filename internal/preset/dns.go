package preset

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// The API server refuses a pod with more.
const (
	maxNameservers  = 3
	maxSearches     = 32
	maxSearchLength = 2048
)

var dnsOptionRule = listRule[corev1.PodDNSConfigOption]{key: func(o corev1.PodDNSConfigOption) string { return o.Name }}

func (m *merger) mergeDNS() {
	want := m.content.DNSConfig
	if want == nil {
		return
	}
	defer makeRoom(&m.draft.Spec.DNSConfig)()
	have := m.draft.Spec.DNSConfig
	m.mergeNames("spec.dnsConfig.nameservers", &have.Nameservers, want.Nameservers, func(all []string) bool { return len(all) <= maxNameservers })
	m.mergeNames("spec.dnsConfig.searches", &have.Searches, want.Searches, func(all []string) bool {
		return len(all) <= maxSearches && len(strings.Join(all, " ")) <= maxSearchLength
	})
	mergeList(m, "spec.dnsConfig.options", &have.Options, want.Options, dnsOptionRule)
}

func (m *merger) mergeNames(field string, list *[]string, wanted []string, fit func([]string) bool) {
	for _, want := range wanted {
		switch longer := append(slices.Clip(*list), want); {
		case slices.Contains(*list, want):
		case fit(longer):
			*list, m.wrote = longer, true
		default:
			m.yieldTo(field)
		}
	}
}

// hostKey allows a name one address of each family.
func hostKey(name, ip string) string {
	if strings.Contains(ip, ":") {
		return name + ",IPv6"
	}
	return name
}

func (m *merger) mergeHostAliases() {
	for _, alias := range m.content.HostAliases {
		for _, name := range alias.Hostnames {
			m.mergeHost(name, alias.IP)
		}
	}
}

func (m *merger) mergeHost(name, ip string) {
	list, key, found := &m.draft.Spec.HostAliases, hostKey(name, ip), absent
	names := func(a corev1.HostAlias) bool { return hostKey(name, a.IP) == key && slices.Contains(a.Hostnames, name) }
	// The first line of a hosts file is the one in force.
	if at := slices.IndexFunc(*list, names); at >= 0 {
		found = examineValue(&(*list)[at].IP, &ip)
	}
	write := m.settle(entryField("spec.hostAliases", key), found)
	if !write {
		return
	}
	var aliases []corev1.HostAlias
	for _, alias := range *list {
		named := names(alias)
		if named {
			alias.Hostnames = slices.DeleteFunc(alias.Hostnames, func(other string) bool { return other == name })
		}
		if !named || len(alias.Hostnames) > 0 {
			aliases = append(aliases, alias)
		}
	}
	at := slices.IndexFunc(aliases, func(a corev1.HostAlias) bool { return a.IP == ip })
	if at < 0 {
		at, aliases = len(aliases), append(aliases, corev1.HostAlias{IP: ip})
	}
	aliases[at].Hostnames = append(aliases[at].Hostnames, name)
	*list = aliases
}

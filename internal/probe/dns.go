package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
)

func (a *attempt) dns(ctx context.Context, p *v1.DNSProbe) error {
	if p.Server == "" {
		a.target = v1.FailedTarget{Host: p.Name}
	}
	start := a.Clock.Now()
	records, err := lookUp(ctx, p)
	if a.details.Timings.DNS.Duration = a.Clock.Since(start).Round(time.Microsecond); err != nil {
		return err
	}
	a.target = v1.FailedTarget{}
	var missing []error
	for _, want := range ptr.Deref(p.Answers, nil) {
		if !slices.ContainsFunc(records, func(record string) bool { return sameRecord(p.Type, record, want) }) {
			missing = append(missing, quoting{fmt.Sprintf("%s: expected the answer %q", p.Name, want), ", but it has " + text.Some(records, 8)})
		}
	}
	return errors.Join(missing...)
}

func sameRecord(kind, record, want string) bool {
	if kind == "TXT" {
		return strings.ReplaceAll(strings.Trim(record, `"`), `" "`, "") == strings.ReplaceAll(strings.Trim(want, `"`), `" "`, "")
	}
	if address, err := netip.ParseAddr(want); err == nil {
		want = address.String()
	}
	return slices.EqualFunc(strings.Fields(record), strings.Fields(want), func(a, b string) bool {
		return strings.EqualFold(strings.TrimSuffix(a, "."), strings.TrimSuffix(b, "."))
	})
}

func lookUp(ctx context.Context, p *v1.DNSProbe) ([]string, error) {
	if p.Type == "" && p.Server == "" {
		return net.DefaultResolver.LookupHost(ctx, p.Name)
	}
	name := p.Name
	if reverse, err := dns.ReverseAddr(name); err == nil && p.Type == "PTR" {
		name = reverse
	}
	names, server := []string{dns.Fqdn(name)}, p.Server
	if server == "" {
		config, err := dns.ClientConfigFromFile("/etc/resolv.conf")
		if err != nil || len(config.Servers) == 0 {
			return nil, unmeasured{errors.Join(errors.New("the pod has no name server"), err)}
		}
		names, server = config.NameList(name), config.Servers[0]
	}
	if _, _, err := net.SplitHostPort(server); err != nil {
		server = net.JoinHostPort(strings.Trim(server, "[]"), "53")
	}
	kinds := []uint16{dns.TypeA, dns.TypeAAAA}
	if p.Type != "" {
		kinds = []uint16{dns.StringToType[p.Type]}
	}

	// The search goes on past names that do not exist, so any other answer says more.
	code := dns.RcodeNameError
	for _, name := range names {
		var records []string
		for _, kind := range kinds {
			reply, err := ask(ctx, server, new(dns.Msg).SetQuestion(name, kind))
			if err != nil {
				return nil, fmt.Errorf("no answer for %s from %s: %w", p.Name, server, err)
			}
			if reply.Rcode != dns.RcodeNameError {
				code = reply.Rcode
			}
			for _, record := range reply.Answer {
				if record.Header().Rrtype == kind {
					records = append(records, strings.TrimPrefix(record.String(), record.Header().String()))
				}
			}
		}
		if len(records) > 0 {
			return records, nil
		}
	}
	if code == dns.RcodeSuccess {
		return nil, fmt.Errorf("%s has no %s record, says %s", p.Name, cmp.Or(p.Type, "A or AAAA"), server)
	}
	return nil, fmt.Errorf("%s answered %s for %s", server, dns.RcodeToString[code], p.Name)
}

// ask does as any resolver: it asks again if a datagram is lost, and over TCP if the answer does not fit in one.
func ask(ctx context.Context, server string, question *dns.Msg) (reply *dns.Msg, err error) {
	const tries = 3
	for range tries {
		reply, _, err = new(dns.Client).ExchangeContext(ctx, question, server)
		if lost, _ := errors.AsType[net.Error](err); lost == nil || !lost.Timeout() {
			break
		}
	}
	if reply != nil && reply.Truncated {
		reply, _, err = (&dns.Client{Net: "tcp"}).ExchangeContext(ctx, question, server)
	}
	return reply, err
}

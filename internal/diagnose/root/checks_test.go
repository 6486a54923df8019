package root_test

import "testing"

// failingCheck takes a probe, and the target at which its last run failed.
func failingCheck(c *cluster, probe, target string) {
	c.add("shop/SyntheticCheck/front", `{spec: {probe: {`+probe+`}}, status: {observedGeneration: 1, 
		runs: [{result: Failed, reason: CheckFailed, errors: [it is down], failedTargets: [{`+target+`}]}]}}`, condition("Healthy", "False", "CheckFailed", "down"))
}

func TestAFailingCheckIsFollowed(t *testing.T) {
	const http = `http: {url: "http://web:8080/"}`
	scenarios{
		"to a workload that crashes": {
			given: func(c *cluster) { failingCheck(c, http, `host: web, port: 8080`); c.web.oomKilled() },
			want:  "MemoryLimitTooLow on shop/Deployment/web", affects: "shop/Deployment/web shop/SyntheticCheck/front", evidence: "SyntheticCheck/front: it is down",
		},
		"past a workload that answers, to what that depends on": {
			given: func(c *cluster) { failingCheck(c, http, `host: web, port: 8080, answered: true`); c.cart.scaled(0) },
			want:  "ScaledToZero on shop/Deployment/cart", affects: "shop/Deployment/web shop/SyntheticCheck/front",
		},
		"to a scaling that recorded no time": {
			given: func(c *cluster) {
				failingCheck(c, http, `host: web, port: 8080`)
				c.web.scaled(0)
				c.patch("shop/Deployment/web", `metadata: {managedFields: [{manager: kubectl-create, operation: Update, time: ago(1h), fieldsV1: {"f:spec": {"f:template": {}}}}]}`)
			},
			want: "ScaledToZero on shop/Deployment/web", never: "kubectl-create",
		},
		"to its own host": {
			given: func(c *cluster) { failingCheck(c, http, `host: wep, port: 8080`) },
			want:  "AddressWrong host on shop/SyntheticCheck/front", field: "spec.probe.http.url", fix: "use the Service web",
		},
		"to its own port": {
			given: func(c *cluster) { failingCheck(c, `tcp: {address: "db:5433"}`, `host: db.shop.svc, port: 5433`) },
			want:  "AddressWrong port on shop/SyntheticCheck/front", field: "spec.probe.tcp.address", fix: "use port 5432",
		},
		"to a policy that does not admit the probe": {
			given: func(c *cluster) {
				failingCheck(c, http, `host: web, port: 8080`)
				c.add("shop/NetworkPolicy/web", `spec: {podSelector: {matchLabels: {app: web}}, ingress: [{from: [{podSelector: {matchLabels: {role: prober}}}]}]}`)
			},
			want: "BlockedByNetworkPolicy on shop/NetworkPolicy/web", message: "SyntheticCheck front",
		},
		"but not to one that does": {given: func(c *cluster) {
			failingCheck(c, http+`, labels: {role: prober}`, `host: web, port: 8080`)
			c.add("shop/NetworkPolicy/web", `spec: {podSelector: {matchLabels: {app: web}}, ingress: [{from: [{podSelector: {matchLabels: {role: prober}}}]}]}`)
		}},
		"through an Ingress": {
			given: func(c *cluster) {
				failingCheck(c, http, `host: shop.example.com, port: 443, answered: true`)
				c.add("shop/Ingress/shop", `{spec: {rules: [{host: shop.example.com, http: {paths: [{backend: {service: {name: web, port: {number: 8080}}}}]}}]},
					status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}`)
				c.web.oomKilled()
			},
			want: "MemoryLimitTooLow on shop/Deployment/web", evidence: "Ingress shop serves shop.example.com",
		},
		"nowhere, if all behind it is well": {given: func(c *cluster) { failingCheck(c, http, `host: web, port: 8080, answered: true`) }},
		"nowhere, if it is history": {given: func(c *cluster) {
			failingCheck(c, http, `host: wep, port: 8080`)
			c.patch("shop/SyntheticCheck/front", `spec: {suspend: true}`)
		}},
		"nowhere, if it is outside the cluster": {given: func(c *cluster) { failingCheck(c, http, `host: example.com, port: 443`) }},
	}.run(t)
}

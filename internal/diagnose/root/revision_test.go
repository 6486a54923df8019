package root_test

import "testing"

func TestARootSaysWhatChanged(t *testing.T) {
	const crash = "panic: runtime error: invalid memory address or nil pointer dereference"
	scenarios{
		"a Deployment whose old revision still serves": {
			given: func(c *cluster) { c.web.rolling().container(`image: registry.example/web:2`).crashes(crash) },
			want:  "BadRevision on shop/Deployment/web", message: "while revision 1 still serves", fix: "go back to revision 1", changed: "40m ago, by helm",
			evidence: "since revision 1, containers[app].image went from registry.example/web:1 to registry.example/web:2",
		},
		"a StatefulSet whose old revision still serves": {
			given: func(c *cluster) { c.db.rolling().container(`image: postgres:18`).crashes(crash) },
			want:  "BadRevision on shop/StatefulSet/db", evidence: "image went from postgres:17 to postgres:18", changed: "40m ago, by helm",
		},
		"a change that the log names": {
			given: func(c *cluster) {
				c.web.revised().env("THEME", "midnight").env("WORKERS", "4").crashes("panic: cannot load midnight")
			},
			want: "BadRevision on shop/Deployment/web", field: "spec.template.spec.containers[app].env[THEME].value",
		},
		"a Secret that is no longer read": {
			given: func(c *cluster) {
				c.web.container(`envFrom: [{secretRef: {name: login}}]`).revised().container(`envFrom: null`).crashes(crash)
			},
			want: "SecretMissing on shop/Deployment/web", message: "no longer reads Secret login",
		},
		"not if its code has changed too": {
			given: func(c *cluster) {
				c.web.container(`envFrom: [{secretRef: {name: login}}]`).rolling().container(`{envFrom: null, image: "registry.example/web:2"}`).crashes(crash)
			},
			want: "BadRevision on shop/Deployment/web",
		},
		"a cause that is known keeps its name": {
			given: func(c *cluster) {
				c.web.container(`resources: {limits: {memory: 1Gi}}`).rolling().container(`resources: {limits: {memory: 64Mi}}`).oomKilled()
			},
			want: "MemoryLimitTooLow on shop/Deployment/web", evidence: "resources.limits.memory went from 1Gi to 64Mi", changed: "40m ago, by helm",
		},
		"a rollout of long ago is not blamed": {
			given: func(c *cluster) {
				c.web.revised().env("THEME", "midnight").crashes(crash)
				c.patch("shop/ReplicaSet/web-r2", `metadata: {creationTimestamp: ago(40h)}`)
			},
			want: "ApplicationCrash on shop/Deployment/web", never: "since revision",
		},
		"a write to the status is no change": {
			given: func(c *cluster) {
				c.web.oomKilled()
				c.patch("shop/Deployment/web", `metadata: {managedFields: [
  {manager: argocd, time: ago(30h), fieldsV1: {f:spec: {}}}, {manager: kube-controller-manager, subresource: status, time: ago(1m), fieldsV1: {f:status: {}}}]}`)
			},
			want: "MemoryLimitTooLow on shop/Deployment/web", changed: "30h ago, by argocd",
		},
	}.run(t)
}

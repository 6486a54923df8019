# Something for each job to do in shop, and nothing in quiet. It is also a dump.
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Namespace, metadata: {name: podsteward}}
- {apiVersion: v1, kind: Namespace, metadata: {name: quiet}}
- {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
- {apiVersion: v1, kind: Node, metadata: {name: node}, status: {conditions: [{type: Ready, status: "True"}]}}
- {apiVersion: v1, kind: Secret, metadata: {namespace: podsteward, name: podsteward-webhook-tls}}
- {apiVersion: v1, kind: ConfigMap, metadata: {namespace: podsteward, name: podsteward-repair}}
- {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: podsteward}}
- {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: podsteward}}

# A pod that crashes, and has missed a preset.
- apiVersion: apps/v1
  kind: Deployment
  metadata: {namespace: shop, name: web, uid: web}
  spec: &workload
    replicas: 1
    selector: {matchLabels: {app: web}}
    template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    namespace: shop
    name: web-1
    uid: web-1
    labels: {app: web}
    ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: web, controller: true}]
  spec: *workload
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: shop
    name: web-1-a
    uid: web-1-a
    labels: {app: web}
    creationTimestamp: "2020-01-01T00:00:00Z"
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-1, uid: web-1, controller: true}]
  spec: {nodeName: node, containers: [{name: app, image: app}]}
  status:
    phase: Running
    conditions: [{type: Ready, status: "False", lastTransitionTime: "2020-01-01T00:00:00Z"}]
    containerStatuses:
    - name: app
      restartCount: 9
      state: {waiting: {reason: CrashLoopBackOff}}
      lastState: {terminated: {exitCode: 1, reason: Error, startedAt: "2020-01-01T01:00:00Z", finishedAt: "2020-01-01T01:00:01Z"}}
- apiVersion: podsteward.io/v1
  kind: PodPreset
  metadata: {namespace: shop, name: region}
  spec: {selector: {matchLabels: {app: web}}, env: [{name: REGION, value: north}], repair: {missed: Never, outdated: Never}}
- {apiVersion: podsteward.io/v1, kind: PodWatch, metadata: {namespace: shop, name: all}}

# A faulty owner reference, and a finished pod to remove.
- apiVersion: v1
  kind: Service
  metadata: {namespace: shop, name: old, uid: old, ownerReferences: [{apiVersion: extensions/v1beta1, kind: Deployment, name: web, uid: web}]}
- apiVersion: v1
  kind: Pod
  metadata: {namespace: shop, name: done, uid: done, creationTimestamp: "2020-01-01T00:00:00Z"}
  spec: {restartPolicy: Never, containers: [{name: app, image: app}]}
  status:
    phase: Succeeded
    containerStatuses: [{name: app, state: {terminated: {exitCode: 0, finishedAt: "2020-01-01T00:00:01Z"}}}]
- {apiVersion: podsteward.io/v1, kind: PodRetention, metadata: {name: all}, spec: {namespaceSelector: {}, ownerKinds: [None], keepSucceeded: 0}}

- apiVersion: podsteward.io/v1
  kind: SyntheticCheck
  metadata: {namespace: shop, name: passing, labels: {kuberhealthy.io/severity: critical, kuberhealthy.io/category: shop}}
  spec: &check
    interval: 1h
    timeout: 5m
    failureThreshold: 1
    successThreshold: 1
    template: {spec: {containers: [{name: check, image: check}]}}
- apiVersion: podsteward.io/v1
  kind: SyntheticCheck
  metadata: {namespace: shop, name: failing}
  spec: {<<: *check, template: {spec: {containers: [{name: check, image: failing}]}}}
- apiVersion: podsteward.io/v1
  kind: SyntheticCheck
  metadata: {namespace: shop, name: once}
  spec: {once: true, timeout: 5m, failureThreshold: 1, successThreshold: 1, template: {spec: {containers: [{name: check, image: check}]}}}

# Two rollouts whose last step fails, and one that lacks its hook.
- apiVersion: podsteward.io/v1
  kind: RolloutHook
  metadata: {namespace: shop, name: migrate}
  spec:
    pre:
    - {name: passes, command: [migrate], attempts: 1, timeout: 5m, onFailure: Abort}
    - {name: is-ignored, image: failing, attempts: 1, timeout: 5m, onFailure: Ignore}
    - {name: fails, image: failing, attempts: 1, timeout: 5m, onFailure: Abort}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {namespace: shop, name: api, uid: api, annotations: {podsteward.io/hooks: migrate}}
  spec: &hooked
    replicas: 1
    selector: {matchLabels: {app: hooked}}
    template: {metadata: {labels: {app: hooked}}, spec: {containers: [{name: app, image: app}]}}
- {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: cart, uid: cart, annotations: {podsteward.io/hooks: migrate}}, spec: *hooked}
- {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: shelf, uid: shelf, annotations: {podsteward.io/hooks: absent}}, spec: *hooked}

# One of all that the page shows, at 12:00.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - apiVersion: v1
    kind: Service
    metadata: {namespace: shop, name: db}
    spec: {selector: {app: db}, ports: [{port: 5432}]}
  - apiVersion: v1
    kind: Service
    metadata: {namespace: shop, name: api}
    spec: {selector: {app: api}, ports: [{port: 80}]}
  - apiVersion: v1
    kind: Pod
    metadata: {namespace: shop, name: db, labels: {app: db}, creationTimestamp: "2030-01-01T11:00:00Z"}
    spec: {nodeName: a, containers: [{name: app, image: "registry.example.com/a-team-with-a-long-name/postgres:17.0.0-does-not-exist"}]}
    status: {phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ErrImagePull, message: manifest unknown}}}]}
  - apiVersion: v1
    kind: Pod
    metadata: {namespace: shop, name: api, labels: {app: api}, creationTimestamp: "2030-01-01T11:00:00Z"}
    spec: {nodeName: a, containers: [{name: app, image: api, env: [{name: DATABASE_URL, value: "postgres://db:5432/api"}]}]}
    status: {phase: Running, containerStatuses: [{name: app, restartCount: 9, state: {waiting: {reason: CrashLoopBackOff}}}]}
  - apiVersion: v1
    kind: Pod
    metadata: {namespace: shop, name: web, creationTimestamp: "2030-01-01T11:00:00Z"}
    spec: {nodeName: a, containers: [{name: app, image: web, env: [{name: API_URL, value: "http://api"}]}]}
    status: {phase: Running, containerStatuses: [{name: app, restartCount: 9, state: {waiting: {reason: CrashLoopBackOff}}}]}
  - apiVersion: podsteward.io/v1
    kind: SyntheticCheck
    metadata: {namespace: shop, name: storefront}
    spec: {interval: 1h, probe: {http: {url: "https://shop.example.com"}}}
    status:
      conditions: [{type: Healthy, status: "False", reason: CheckFailed, message: it answered 503, lastTransitionTime: "2030-01-01T12:00:00Z"}]
      nextRunTime: "2030-01-01T12:59:00Z"
      uptime: {day: "99.93", week: "99.99", month: "99.97"}
      runs:
        - {number: 1002, result: Failed, startTime: "2030-01-01T11:59:00Z", duration: 120ms, reason: CheckFailed, errors: [it answered 503]}
        - {number: 1001, result: Failed, startTime: "2030-01-01T10:59:00Z", duration: 5s, reason: ApplicationCrash, errors: [an earlier error], log: ["<img src=x id=injected>"]}
        - {number: 1000, result: Passed, startTime: "2030-01-01T09:59:00Z", duration: 80ms, timings: {dns: 2ms, connect: 11ms, tls: 24ms, firstByte: 43ms}}
  - apiVersion: podsteward.io/v1
    kind: HookRun
    metadata: {namespace: shop, name: cart-2, creationTimestamp: "2030-01-01T11:50:00Z"}
    spec: {deployment: cart, sequence: 2, previous: cart-old}
    status:
      phase: Failed
      revision: "2"
      reverted: true
      conditions: [{type: Succeeded, status: "False", reason: CheckFailed, message: The post hook smoke failed, lastTransitionTime: "2030-01-01T11:58:00Z"}]
      steps:
        - {stage: Pre, name: sign-off, approval: {}, state: Succeeded, tries: [{startTime: "2030-01-01T11:50:00Z", endTime: "2030-01-01T11:54:00Z", approvedBy: release-bot}]}
        - {stage: Post, name: smoke, check: storefront, state: Failed, tries: [{startTime: "2030-01-01T11:57:00Z", endTime: "2030-01-01T11:58:00Z"}]}
  - apiVersion: podsteward.io/v1
    kind: PodPreset
    metadata: {namespace: shop, name: tracing}
    spec: {selector: {}, env: [{name: TRACING, value: "on"}]}
    status: {conditions: [{type: Ready, status: "True", reason: Active}]}
  - apiVersion: podsteward.io/v1
    kind: PodPreset
    metadata: {namespace: shop, name: proxy}
    spec: {selector: {matchLabels: {app: cart}}, sidecars: [{name: proxy, image: proxy}], rollout: {stages: [10, 50, 100]}}
    status:
      conditions: [{type: Ready, status: "True", reason: Active}, {type: RolledOut, status: "False", reason: Soaking, message: Stage 2 of 3 waits for its soak.}]
      rollout: {phase: Progressing, stage: 2, revision: abc}
  - apiVersion: podsteward.io/v1
    kind: Reload
    metadata: {namespace: shop, name: deployment-cart}
    spec: {kind: Deployment, name: cart}
    status:
      stalePods: 2
      conditions: [{type: UpToDate, status: "False", reason: OutsideWindow, message: The restart waits for its window.}]
      sources: [{kind: ConfigMap, name: settings, digest: abc, changeTime: "2030-01-01T11:40:00Z"}]

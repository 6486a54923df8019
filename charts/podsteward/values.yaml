image:
  # No image is published. Build it with `make image`, then load or push it: see docs/operations.md.
  repository: podsteward
  # The default is the chart's appVersion.
  tag: ""
  # With sha256:..., the tag is only a label.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Every replica serves the webhooks, and one of them leads.
replicas: 2

# podsteward never touches or blocks pods in kube-system or its own namespace.
# Add whatever else it needs in order to start, such as the network plugin's namespace.
exemptNamespaces: []

# For an API server that cannot reach pods, as on EKS with an overlay network. Each replica then needs a node of its own,
# and the namespace the privileged Pod Security level. podsteward doctor says whether it is needed.
hostNetwork: false
# The replicas' own. The Service's stay as they are. A private GKE cluster lets the API server reach 10250.
ports:
  webhook: 9443
  metrics: 8080
  health: 8081
  checks: 8082

# Injection. See docs/presets.md. With false, repair is off too.
presets:
  enabled: true
  # Refuse a pod with podsteward.io/requires while podsteward is down, and in namespaces without presets.
  # It makes the creation of every pod a little slower. See docs/performance.md.
  requiresAnnotation: true

# What each preset's repair policy may do. See docs/repair.md.
repair:
  # With false, repair's role is not granted.
  enabled: true
  # Only report in Events what would be done. Its role then has no right to delete, evict or change.
  dryRun: false
  # How long a pod may be unready, or in init, before it counts as failing.
  failingAfter: 5m
  # The least time between two removals from one workload.
  ownerInterval: 10s
  # The most removals in any minute, in the whole cluster.
  podsPerMinute: 20
  # The most rollouts under way at once.
  concurrentRollouts: 2
  # How long a workload must stay available for its rollout to be complete.
  settleFor: 30s

# Restarts of the workloads that ask for one when their ConfigMaps or Secrets change. It takes repair. See docs/reload.md.
reload:
  enabled: true
  # The namespaces whose Secrets the operator may read. Each must exist, and gets a Role.
  secretNamespaces: []
  # Honour the annotations of Stakater's Reloader too.
  reloaderAnnotations: false

# Reports of stuck pods. See docs/diagnosis.md.
diagnosis:
  # With false, PodWatches get no status.
  enabled: true
  # How long a trouble must last to be in the metrics and get an Event. Each PodWatch has its own.
  stuckFor: 5m
  # Read logs to find roots. Whoever may read a namespace's PodWatches or Events then sees lines of its logs.
  logs: false
  # The custom resources to read for roots, such as externalsecrets.external-secrets.io.
  customResources: []

# Synthetic checks. See docs/checks.md.
checks:
  # With false, checks do not run.
  enabled: true
  kuberhealthy:
    # The form of the status page and of the kuberhealthy_* metrics: v2 or v3.
    format: v2
    # The longest error label of kuberhealthy_check, or 0 to leave it empty.
    errorLabelLength: 256
  # Checks of the cluster itself, in the operator's namespace. Each takes any field of a SyntheticCheck's spec.
  dns: {enabled: false, interval: 2m, timeout: 1m}
  deployment: {enabled: false, interval: 10m, timeout: 5m}
  daemonset: {enabled: false, interval: 15m, timeout: 5m}

# Hooks around the rollouts of Deployments and StatefulSets. See docs/hooks.md.
hooks:
  # With false, no rollout is held.
  enabled: true

# The webhook that checks owner references as they are written. See docs/ownership.md.
ownerGuard:
  enabled: true
  # Refuse a faulty reference, instead of warning of it.
  refuse: false
  # The operator is sent these objects whole, so Secrets cannot be listed.
  resources: [pods, services, configmaps, replicationcontrollers, deployments.apps, replicasets.apps, statefulsets.apps, daemonsets.apps, jobs.batch, cronjobs.batch]

# The removal of finished pods, as PodRetentions ask. See docs/ownership.md.
retention:
  enabled: true
  # In the whole cluster.
  podsPerMinute: 120

# One notice for each root, failing check, failed rollout and halt. See docs/notices.md.
notify:
  alertmanager:
    # Each address of the host gets the alerts, so name a headless Service. Separate several URLs with commas.
    url: ""
    # A Secret in this namespace, with any of the keys url, token, username, password and ca.crt.
    secret: ""
    # Also send the alert PodstewardWatchdog, for as long as the operator works.
    watchdog: false
  webhook:
    # Slack's URL is a credential: put it in the Secret, under the key url.
    url: ""
    secret: ""
  # The labels of workloads and namespaces that incidents get, for routing.
  labels: [team]
  # Let notices quote logs. Those of stuck pods also take diagnosis.logs.
  logLines: false
  # How long all must be well for an incident to end.
  resolveAfter: 1m
  # The cluster's name, if several have one receiver.
  cluster: ""
  # Where those who get notices run podsteward ui.
  pageURL: http://127.0.0.1:8411

# A priority level in the API server for the operator's reads and its Lease. See docs/operations.md.
flowControl:
  enabled: true
  # Kubernetes' own levels have 245 between them.
  shares: 10

# For the Prometheus Operator, and for Grafana's dashboard sidecar.
monitoring:
  serviceMonitor: false
  alerts: false
  # With those, also the alerts on stuck pods, checks, hooks and repairs, which repeat the incidents.
  symptomAlerts: true
  dashboard: false
  # More labels for those three, by which they are selected.
  labels: {}

# The webhook certificate is replaced after two thirds of this.
certificateLifetime: 8760h

# How long the other replicas wait for a leader that has stopped, from 3s to 5m. One that cannot renew its Lease for two thirds of this restarts.
leaseDuration: 15s

# debug, info or error.
logLevel: info

# The request is for 15,000 pods, and the limit for 150,000. See docs/performance.md.
resources:
  requests:
    cpu: 50m
    memory: 192Mi
  limits:
    memory: 512Mi

priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# The default spreads the replicas over nodes if it can. One without a labelSelector gets theirs.
topologySpreadConstraints: []
podLabels: {}
podAnnotations: {}

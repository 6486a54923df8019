# A platform's defaults, for every namespace with the label platform: baseline. A Deployment that says nothing but its
# image passes the restricted Pod Security level, is spread over zones, and pulls from a mirror.
apiVersion: podsteward.io/v1
kind: ClusterPodPreset
metadata:
  name: baseline
spec:
  description: Restricted, spread over zones, and pulled from the mirror
  namespaceSelector: {matchLabels: {platform: baseline}}
  selector: {}
  # A team that sets a field itself keeps that, and still gets the rest.
  onConflict: Keep
  securityContext:
    runAsNonRoot: true
    # Without a user, the kubelet would not start an image that runs as root by default.
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  containerSecurityContext:
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL]}
  topologySpreadConstraints:
    # With no labelSelector, each workload is spread by itself; with matchLabelKeys, each revision of a Deployment.
    - topologyKey: topology.kubernetes.io/zone
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      matchLabelKeys: [pod-template-hash]
  imageRewrites:
    # Put your own mirror here.
    - {from: docker.io/, to: mirror.example.com/hub/}
  fromNamespace:
    - {label: team, toLabel: team}

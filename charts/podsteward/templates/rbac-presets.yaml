{{- if .Values.presets.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsteward-presets
  labels: {{- include "podsteward.labels" . | nindent 4 }}
rules:
  - {apiGroups: [podsteward.io], resources: [podpresets, clusterpodpresets], verbs: [get, list, watch]}
  # To warn of a class that a preset names and that does not exist.
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [get]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [get]}
  # Release 0.1.0 patches, and runs under this role for a moment during an upgrade.
  - {apiGroups: [podsteward.io], resources: [podpresets/status, clusterpodpresets/status], verbs: [update, patch]}
  # Staged rollouts try pods in dry runs, and open a readiness gate. The policy podsteward-operator allows no more.
  - {apiGroups: [""], resources: [pods], verbs: [create]}
  - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
---
{{ include "podsteward.bind" (list . "podsteward-presets") }}
{{- end }}

{{- if .Values.ownerGuard.enabled }}
# With the workloads and pods that the operator reads anyway, these are the owners that the guard can check.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsteward-owner-guard
  labels: {{- include "podsteward.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [services, configmaps], verbs: [get]}
---
{{ include "podsteward.bind" (list . "podsteward-owner-guard") }}
{{- end }}
{{- if .Values.retention.enabled }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsteward-retention
  labels: {{- include "podsteward.labels" . | nindent 4 }}
rules:
  - {apiGroups: [podsteward.io], resources: [podretentions], verbs: [get, list, watch]}
  # Release 0.1.0 patches, and runs under this role for a moment during an upgrade.
  - {apiGroups: [podsteward.io], resources: [podretentions/status], verbs: [update, patch]}
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
---
{{ include "podsteward.bind" (list . "podsteward-retention") }}
{{- end }}

{{- if and .Values.presets.enabled .Values.repair.enabled }}
# The ledger of what repair has lately done. The operator fills it in.
apiVersion: v1
kind: ConfigMap
metadata:
  name: podsteward-repair
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podsteward.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: podsteward-repair
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podsteward.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [podsteward-repair], verbs: [list, watch, update]}
---
{{ include "podsteward.bindHere" (list . "Role" "podsteward-repair" "podsteward") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsteward-repair
  labels: {{- include "podsteward.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create]}
  - {apiGroups: [podsteward.io], resources: [podpresets, clusterpodpresets], verbs: [get]}
  {{- if .Values.repair.dryRun }}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
  {{- else }}
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [patch]}
  {{- end }}
---
{{ include "podsteward.bind" (list . "podsteward-repair") }}
{{- end }}

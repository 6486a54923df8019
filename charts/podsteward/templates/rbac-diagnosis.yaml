{{- if .Values.diagnosis.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsteward-diagnosis
  labels: {{- include "podsteward.labels" . | nindent 4 }}
rules:
  - {apiGroups: [podsteward.io], resources: [podwatches, hookruns], verbs: [list, watch]}
  - {apiGroups: [podsteward.io], resources: [podwatches/status], verbs: [update]}
  - {apiGroups: [""], resources: [events, nodes], verbs: [list, watch]}
---
{{ include "podsteward.bind" (list . "podsteward-diagnosis") }}
{{- end }}

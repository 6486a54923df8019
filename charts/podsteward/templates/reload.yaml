{{- $reload := include "podsteward.reload" . | fromJson }}
{{- if and .Values.presets.enabled .Values.repair.enabled $reload.enabled }}
# The key for the hashes of content. The operator fills it in.
apiVersion: v1
kind: Secret
metadata:
  name: podsteward-reload-key
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podsteward.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: podsteward-reload
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podsteward.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [podsteward-reload-key], verbs: [get, update]}
---
{{ include "podsteward.bindHere" (list . "Role" "podsteward-reload" "podsteward") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsteward-reload
  labels: {{- include "podsteward.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}
  - {apiGroups: [podsteward.io], resources: [reloads], verbs: [list, watch, create, delete]}
  - {apiGroups: [podsteward.io], resources: [reloads/status], verbs: [update]}
---
{{ include "podsteward.bind" (list . "podsteward-reload") }}
{{- range uniq $reload.secretNamespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: podsteward-reload-secrets
  namespace: {{ quote . }}
  labels: {{- include "podsteward.labels" $ | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: podsteward-reload-secrets
  namespace: {{ quote . }}
  labels: {{- include "podsteward.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: podsteward-reload-secrets}
subjects:
  - {kind: ServiceAccount, name: podsteward, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}

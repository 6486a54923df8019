{{- if .Values.checks.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsteward-checks
  labels: {{- include "podsteward.labels" . | nindent 4 }}
rules:
  - {apiGroups: [podsteward.io], resources: [syntheticchecks], verbs: [get, list, watch]}
  - {apiGroups: [podsteward.io], resources: [syntheticchecks/status], verbs: [update]}
  - {apiGroups: [""], resources: [pods], verbs: [create, delete]}
  # For the owners of a resident runner. The policy podsteward-operator allows nothing else.
  - {apiGroups: [""], resources: [pods], verbs: [patch]}
  # For the services probe.
  - {apiGroups: [""], resources: [services], verbs: [list]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
---
{{ include "podsteward.bind" (list . "podsteward-checks") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: podsteward-checks
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podsteward.labels" . | nindent 4 }}
rules:
  # The status page names the leader.
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [podsteward], verbs: [list, watch]}
  {{- if include "podsteward.ownChecks" . | fromJson }}
  - {apiGroups: [podsteward.io], resources: [syntheticchecks], verbs: [create, update]}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [get]}
  {{- end }}
---
{{ include "podsteward.bindHere" (list . "Role" "podsteward-checks" "podsteward") }}
---
# For the deployment and daemonset probes. Bind it, in one namespace, to the account that a probe runs as.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsteward-probe
  labels: {{- include "podsteward.labels" . | nindent 4 }}
rules:
  - {apiGroups: [apps], resources: [deployments, daemonsets], verbs: [create, get, patch, delete]}
  - {apiGroups: [""], resources: [services], verbs: [create, delete]}
  # To say why the workload's pods do not start.
  - {apiGroups: [apps], resources: [replicasets], verbs: [get]}
  - {apiGroups: [""], resources: [pods, events], verbs: [list]}
{{- range $name, $_ := include "podsteward.ownChecks" . | fromJson }}
---
# The operator creates the check, and makes this its owner.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: podsteward-check-{{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "podsteward.labels" $ | nindent 4 }}
{{- if ne $name "dns" }}
---
{{ include "podsteward.bindHere" (list $ "ClusterRole" "podsteward-probe" (print "podsteward-check-" $name)) }}
{{- end }}
{{- end }}
{{- end }}

# What the operator needs for itself, whatever its jobs.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: podsteward
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podsteward.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: podsteward
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podsteward.labels" . | nindent 4 }}
rules:
  # Creation cannot be limited by name.
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [podsteward-webhook-tls], verbs: [list, watch, update]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [podsteward-incidents], verbs: [get, patch]}
  # Dry runs: the self-test, and those in which the API server checks a preset's content.
  - {apiGroups: [""], resources: [podtemplates], verbs: [create]}
  # Leader election.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [podsteward], verbs: [get, update]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
{{ include "podsteward.bindHere" (list . "Role" "podsteward" "podsteward") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsteward-operator
  labels: {{- include "podsteward.labels" . | nindent 4 }}
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [podsteward]
    verbs: [get, list, watch, update]
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
  # The caches that all jobs share.
  - {apiGroups: [""], resources: [namespaces, pods], verbs: [get, list, watch]}
  # The built-in owners of pods.
  - {apiGroups: [apps], resources: [deployments, replicasets, statefulsets, daemonsets], verbs: [get, list, watch]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [replicationcontrollers], verbs: [get, list, watch]}
---
{{ include "podsteward.bind" (list . "podsteward-operator") }}
---
# Admins add the custom kinds of owner that the operator may look at, in ClusterRoles with this label.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsteward-owners
  labels: {{- include "podsteward.labels" . | nindent 4 }}
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {podsteward.io/aggregate-to-owners: "true"}
---
{{ include "podsteward.bind" (list . "podsteward-owners") }}

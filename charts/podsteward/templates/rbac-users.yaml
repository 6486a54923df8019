# These extend Kubernetes' own view, edit and admin roles.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsteward-view
  labels:
    {{- include "podsteward.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [podsteward.io], resources: [podpresets, clusterpodpresets, podwatches, syntheticchecks, rollouthooks, hookruns, podretentions, reloads], verbs: [get, list, watch]}
  # By these, podsteward status knows whether the operator is running.
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [podsteward], verbs: [get]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], resourceNames: [podsteward], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsteward-edit
  labels:
    {{- include "podsteward.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - {apiGroups: [podsteward.io], resources: [podpresets, podwatches, syntheticchecks, rollouthooks], verbs: [create, update, patch, delete, deletecollection]}

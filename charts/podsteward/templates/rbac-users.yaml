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

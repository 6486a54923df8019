# Generated from the chart by make generate. Do not edit.
---
kind: ClusterRole
metadata:
  name: podsteward-checks
rules:
  - {apiGroups: [podsteward.io], resources: [syntheticchecks], verbs: [get, list, watch]}
  - {apiGroups: [podsteward.io], resources: [syntheticchecks/status], verbs: [update]}
  - {apiGroups: [""], resources: [pods], verbs: [create, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [patch]}
  - {apiGroups: [""], resources: [services], verbs: [list]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
---
kind: ClusterRole
metadata:
  name: podsteward-probe
rules:
  - {apiGroups: [apps], resources: [deployments, daemonsets], verbs: [create, get, patch, delete]}
  - {apiGroups: [""], resources: [services], verbs: [create, delete]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [get]}
  - {apiGroups: [""], resources: [pods, events], verbs: [list]}
---
kind: ClusterRole
metadata:
  name: podsteward-hooks
rules:
  - {apiGroups: [podsteward.io], resources: [rollouthooks], verbs: [get, list, watch]}
  - {apiGroups: [podsteward.io], resources: [hookruns], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [podsteward.io], resources: [hookruns/status, rollouthooks/status], verbs: [update]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [create, patch]}
  - {apiGroups: [apps], resources: [deployments/finalizers], verbs: [update]}
  - {apiGroups: [apps], resources: [controllerrevisions], verbs: [list, patch]}
  - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [patch]}
  - {apiGroups: [podsteward.io], resources: [syntheticchecks], verbs: [get, patch]}
  - {apiGroups: [apps], resources: [deployments/status, statefulsets/status], verbs: [patch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get]}
  - {apiGroups: [""], resources: [pods], verbs: [create, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
---
kind: ClusterRole
metadata:
  name: podsteward-owner-guard
rules:
  - {apiGroups: [""], resources: [services, configmaps], verbs: [get]}
---
kind: ClusterRole
metadata:
  name: podsteward-retention
rules:
  - {apiGroups: [podsteward.io], resources: [podretentions], verbs: [get, list, watch]}
  - {apiGroups: [podsteward.io], resources: [podretentions/status], verbs: [update, patch]}
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
---
kind: ClusterRole
metadata:
  name: podsteward-diagnosis
rules:
  - {apiGroups: [podsteward.io], resources: [podwatches, hookruns], verbs: [list, watch]}
  - {apiGroups: [podsteward.io], resources: [podwatches/status], verbs: [update]}
  - {apiGroups: [""], resources: [events, nodes], verbs: [list, watch]}
  - apiGroups: [""]
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations], verbs: [get, list]}
  - {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [get, list]}
  - {apiGroups: [apps], resources: [controllerrevisions], verbs: [get, list]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, list]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list]}
  - {apiGroups: [networking.k8s.io], resources: [ingressclasses, ingresses, networkpolicies], verbs: [get, list]}
  - {apiGroups: [podsteward.io], resources: [podpresets, clusterpodpresets, reloads], verbs: [get, list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterrolebindings, clusterroles, rolebindings, roles], verbs: [get, list]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get, list]}
---
kind: ClusterRole
metadata:
  name: podsteward-operator
rules:
  - apiGroups: [admissionregistration.k8s.io]
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
  - {apiGroups: [""], resources: [namespaces, pods], verbs: [get, list, watch]}
  - {apiGroups: [apps], resources: [deployments, replicasets, statefulsets, daemonsets], verbs: [get, list, watch]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [replicationcontrollers], verbs: [get, list, watch]}
---
kind: ClusterRole
metadata:
  name: podsteward-owners
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {podsteward.io/aggregate-to-owners: "true"}
---
kind: ClusterRole
metadata:
  name: podsteward-presets
rules:
  - {apiGroups: [podsteward.io], resources: [podpresets, clusterpodpresets], verbs: [get, list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [get]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [get]}
  - {apiGroups: [podsteward.io], resources: [podpresets/status, clusterpodpresets/status], verbs: [update, patch]}
  - {apiGroups: [""], resources: [pods], verbs: [create]}
  - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
---
kind: ClusterRole
metadata:
  name: podsteward-view
rules:
  - {apiGroups: [podsteward.io], resources: [podpresets, clusterpodpresets, podwatches, syntheticchecks, rollouthooks, hookruns, podretentions, reloads], verbs: [get, list, watch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [podsteward], verbs: [get]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], resourceNames: [podsteward], verbs: [get]}
---
kind: ClusterRole
metadata:
  name: podsteward-edit
rules:
  - {apiGroups: [podsteward.io], resources: [podpresets, podwatches, syntheticchecks, rollouthooks], verbs: [create, update, patch, delete, deletecollection]}
---
kind: ClusterRole
metadata:
  name: podsteward-reload
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}
  - {apiGroups: [podsteward.io], resources: [reloads], verbs: [list, watch, create, delete]}
  - {apiGroups: [podsteward.io], resources: [reloads/status], verbs: [update]}
---
kind: ClusterRole
metadata:
  name: podsteward-repair
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create]}
  - {apiGroups: [podsteward.io], resources: [podpresets, clusterpodpresets], verbs: [get]}
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [patch]}
---
kind: Role
metadata:
  name: podsteward-checks
  namespace: "podsteward"
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [podsteward], verbs: [list, watch]}
---
kind: Role
metadata:
  name: podsteward
  namespace: "podsteward"
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [podsteward-webhook-tls], verbs: [list, watch, update]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [podsteward-incidents], verbs: [get, patch]}
  - {apiGroups: [""], resources: [podtemplates], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [podsteward], verbs: [get, update]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
kind: Role
metadata:
  name: podsteward-reload
  namespace: "podsteward"
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [podsteward-reload-key], verbs: [get, update]}
---
kind: Role
metadata:
  name: podsteward-repair
  namespace: "podsteward"
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [podsteward-repair], verbs: [list, watch, update]}

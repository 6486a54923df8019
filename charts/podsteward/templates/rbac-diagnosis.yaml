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
  # What the search for roots reads while something is stuck, besides pods and their owners. Never Secrets.
  - apiGroups: [""]
    resources: [configmaps, limitranges, nodes, persistentvolumeclaims, persistentvolumes, resourcequotas, serviceaccounts, services]
    verbs: [get, list]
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
  {{- if .Values.diagnosis.logs }}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  {{- end }}
  {{- range .Values.diagnosis.customResources }}
  {{- $parts := splitn "." 2 . }}
  - {apiGroups: [{{ quote $parts._1 }}], resources: [{{ quote $parts._0 }}], verbs: [get, list]}
  {{- end }}
---
{{ include "podsteward.bind" (list . "podsteward-diagnosis") }}
{{- end }}

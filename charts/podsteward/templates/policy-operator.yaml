{{- $runners := list }}
{{- if .Values.checks.enabled }}{{ $runners = append $runners "SyntheticCheck" }}{{ end }}
{{- if .Values.hooks.enabled }}{{ $runners = append $runners "HookRun" }}{{ end }}
# RBAC cannot say "only as a dry run" or "only an annotation".
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: podsteward-operator
  labels: {{- include "podsteward.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/status], operations: [UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets, daemonsets], operations: [UPDATE]}
  matchConditions:
    - name: by-the-operator
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:podsteward"
  validations:
    - expression: >-
        request.operation != "CREATE" || request.dryRun ||
        object.metadata.?ownerReferences.orValue([]).exists(o, o.apiVersion == "podsteward.io/v1" && o.kind in {{ toJson $runners }})
      message: podsteward may create pods only in a dry run, or for a check or a hook
      reason: Forbidden
    - expression: >-
        request.resource.resource == "pods" || object.spec.template.spec == oldObject.spec.template.spec
        {{- if .Values.hooks.enabled }} || oldObject.metadata.?annotations[?"podsteward.io/hooks"].hasValue(){{ end }}
      message: podsteward may not change the spec of a workload's pods, except to revert one that has hooks
      reason: Forbidden
    - expression: >-
        request.resource.resource != "pods" || request.operation != "UPDATE" || request.?subResource.orValue("") != "" ||
        (oldObject.metadata.?labels[?"podsteward.io/runner"].hasValue() && object.spec == oldObject.spec &&
        object.metadata.labels == oldObject.metadata.labels && object.metadata.?annotations == oldObject.metadata.?annotations)
      message: podsteward may change only the owners of a pod, and only of a resident runner
      reason: Forbidden
    - expression: >-
        request.?subResource.orValue("") != "status" ||
        object.spec.?readinessGates.orValue([]).exists(g, g.conditionType == "podsteward.io/probation")
      message: podsteward may write the status only of a pod that has its readiness gate
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: podsteward-operator
  labels: {{- include "podsteward.labels" . | nindent 4 }}
spec:
  policyName: podsteward-operator
  validationActions: [Deny]

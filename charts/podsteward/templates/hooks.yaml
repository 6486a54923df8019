{{- if .Values.hooks.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsteward-hooks
  labels: {{- include "podsteward.labels" . | nindent 4 }}
rules:
  - {apiGroups: [podsteward.io], resources: [rollouthooks], verbs: [get, list, watch]}
  - {apiGroups: [podsteward.io], resources: [hookruns], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [podsteward.io], resources: [hookruns/status, rollouthooks/status], verbs: [update]}
  # To release and withdraw a rollout, and to create a ReplicaSet that is held under Recreate or has been removed.
  - {apiGroups: [apps], resources: [replicasets], verbs: [create, patch]}
  - {apiGroups: [apps], resources: [deployments/finalizers], verbs: [update]}
  - {apiGroups: [apps], resources: [controllerrevisions], verbs: [list, patch]}
  # To bring an old revision back, to release a StatefulSet's rollout, and to clear an approval.
  - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [patch]}
  # To ask for the run of a step's check.
  - {apiGroups: [podsteward.io], resources: [syntheticchecks], verbs: [get, patch]}
  # To start the progress deadline of a rollout that is held, and to tell Helm that one has failed.
  - {apiGroups: [apps], resources: [deployments/status, statefulsets/status], verbs: [patch]}
  # To send a step's pod to the node that has its volume.
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get]}
  - {apiGroups: [""], resources: [pods], verbs: [create, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
---
{{ include "podsteward.bind" (list . "podsteward-hooks") }}
---
# The operator runs what a HookRun says.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: podsteward-hookruns
  labels: {{- include "podsteward.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [podsteward.io], apiVersions: [v1], resources: [hookruns, hookruns/status], operations: [CREATE, UPDATE, DELETE]}
  matchConditions:
    - name: by-others
      expression: request.userInfo.username != "system:serviceaccount:{{ .Release.Namespace }}:podsteward"
  validations:
    # A run is the only record of which steps have run.
    - expression: >-
        request.operation != "DELETE" || oldObject.?status.?overtaken.orValue(false) || oldObject.?status.?phase.orValue("") in ["Succeeded", "Superseded"] ||
        request.userInfo.username in ["system:kube-controller-manager", "system:serviceaccount:kube-system:generic-garbage-collector",
        "system:serviceaccount:kube-system:namespace-controller"]
      message: without this HookRun, the steps of its rollout would run again; use podsteward hooks retry, skip or abort, or roll the workload back
      reason: Forbidden
    - expression: >-
        request.operation == "DELETE" ||
        (oldObject != null && object.spec == oldObject.spec && object.?status == oldObject.?status)
      message: only podsteward writes HookRuns; see podsteward hooks --help
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: podsteward-hookruns
  labels: {{- include "podsteward.labels" . | nindent 4 }}
spec:
  policyName: podsteward-hookruns
  validationActions: [Deny]
---
# The operator records the approver that the annotation names.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: podsteward-approvals
  labels: {{- include "podsteward.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: podsteward.io/approval, operator: Exists}]
    resourceRules:
      # A write to the status may change annotations too, and a StatefulSet's labels.
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, deployments/status, statefulsets, statefulsets/status], operations: [CREATE, UPDATE]}
  variables:
    - {name: id, expression: 'object.metadata.?labels[?"podsteward.io/approval"].orValue("")'}
    - {name: approver, expression: 'object.metadata.?annotations[?"podsteward.io/approver"].orValue("")'}
    - {name: oldID, expression: 'oldObject == null ? "" : oldObject.metadata.?labels[?"podsteward.io/approval"].orValue("")'}
    - {name: oldApprover, expression: 'oldObject == null ? "" : oldObject.metadata.?annotations[?"podsteward.io/approver"].orValue("")'}
  validations:
    - expression: >-
        variables.id == "" ||
        (variables.id == variables.oldID ? variables.approver in ["", variables.oldApprover] : variables.approver == request.userInfo.username)
      message: an approval is given in one's own name, and is not changed afterwards; use podsteward hooks approve
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: podsteward-approvals
  labels: {{- include "podsteward.labels" . | nindent 4 }}
spec:
  policyName: podsteward-approvals
  validationActions: [Deny]
---
# An annotation in the wrong place would do nothing, in silence. Pods are left out, since each would be converted for CEL.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: podsteward-hooks-annotation
  labels: {{- include "podsteward.labels" . | nindent 4 }}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets, daemonsets, replicasets], operations: [CREATE, UPDATE]}
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: [CREATE, UPDATE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [replicationcontrollers], operations: [CREATE, UPDATE]}
      - {apiGroups: [argoproj.io, apps.kruise.io, apps.openshift.io], apiVersions: ["*"], resources: [rollouts, clonesets, statefulsets, daemonsets, deploymentconfigs], operations: [CREATE, UPDATE]}
  matchConditions:
    # Controllers copy annotations to what they make.
    - name: not-made-by-a-controller
      expression: '!(request.kind.kind in ["ReplicaSet", "Job", "ReplicationController"] && has(object.metadata.ownerReferences))'
  variables:
    - {name: annotated, expression: 'object.metadata.?annotations[?"podsteward.io/hooks"].hasValue()'}
  validations:
    - expression: '!variables.annotated || (request.kind.group == "apps" && request.kind.kind in ["Deployment", "StatefulSet"])'
      messageExpression: '"podsteward.io/hooks does nothing on a " + request.kind.kind + ": only Deployments and StatefulSets have hooks"'
    - expression: 'variables.annotated || !object.?spec.?template.?metadata.?annotations[?"podsteward.io/hooks"].hasValue()'
      message: "podsteward.io/hooks does nothing in a pod template: it belongs in the metadata of the Deployment or StatefulSet itself"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: podsteward-hooks-annotation
  labels: {{- include "podsteward.labels" . | nindent 4 }}
spec:
  policyName: podsteward-hooks-annotation
  validationActions: [Warn]
{{- end }}

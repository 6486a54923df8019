---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: hookruns.podsteward.io
spec:
  group: podsteward.io
  names:
    categories:
    - podsteward
    kind: HookRun
    listKind: HookRunList
    plural: hookruns
    singular: hookrun
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.deployment
      name: Deployment
      type: string
    - jsonPath: .spec.statefulSet
      name: StatefulSet
      type: string
    - jsonPath: .metadata.labels.podsteward\.io/newest
      name: Newest
      type: string
    - jsonPath: .status.revision
      name: Revision
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Succeeded")].message
      name: Message
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: HookRun records the hooks of one rollout, and owns their pods.
          Only the operator writes it.
        properties:
          apiVersion:
            description: APIVersion defines the versioned schema of this representation
              of an object.
            type: string
          kind:
            description: Kind is a string value representing the REST resource this
              object represents.
            type: string
          metadata:
            type: object
          spec:
            description: Spec is the desired state.
            properties:
              base:
                description: Base is that hash without the annotations that only restart
                  the pods.
                type: string
              deployment:
                description: Deployment is the name of the one that is rolled out.
                  It is empty in the run of a StatefulSet.
                type: string
              keepPrevious:
                description: KeepPrevious means that it is to serve during a hold.
                  It is not if the rollout came with a scale-up from zero.
                type: boolean
              previous:
                description: Previous is the ReplicaSet or ControllerRevision that
                  was serving, or that last had.
                type: string
              previousAvailable:
                description: PreviousAvailable means that it had available pods. Only
                  such a revision is brought back when the new pods are stuck.
                type: boolean
              previousSet:
                description: PreviousSet is a copy of it, if revisionHistoryLimit
                  could remove it before the run has ended.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              retryOf:
                description: RetryOf is a run that failed. The steps that it got through
                  are not repeated.
                type: string
              rollback:
                description: Rollback means that the template has served before.
                type: boolean
              sequence:
                description: Sequence counts the workload's runs.
                format: int64
                type: integer
              settles:
                description: Settles means that the RolloutHook may be about to change
                  too, so the run waits a few seconds for that.
                type: boolean
              statefulSet:
                description: StatefulSet is the name of the one that is rolled out.
                type: string
              stepChanged:
                description: 'StepChanged means that nobody asked for that retry:
                  the step that had failed was changed.'
                type: boolean
              template:
                description: Template is a hash of the pod template that is being
                  rolled out.
                type: string
            required:
            - deployment
            - sequence
            - template
            type: object
          status:
            description: Status is the state that podsteward last observed.
            properties:
              conditions:
                description: Conditions has Succeeded, which is Unknown while the
                  run goes on.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition
                        transitioned from one status to another.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating
                        the reason for the condition's last transition.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              controllerRevision:
                description: ControllerRevision is the one of a StatefulSet that is
                  rolled out.
                type: string
              failedStep:
                description: FailedStep follows the step that failed in its RolloutHook,
                  so that a change to it runs it again.
                properties:
                  changeTime:
                    description: ChangeTime is since when it has been another.
                    format: date-time
                    type: string
                  hash:
                    description: Hash is of the step as it was when it failed.
                    type: string
                  runAgain:
                    description: RunAgain means that the change has lasted, and a
                      new run is due.
                    type: boolean
                required:
                - hash
                type: object
              hook:
                description: Hook is the RolloutHook that the steps were copied from.
                type: string
              overtaken:
                description: Overtaken means that the workload has gone on to another
                  template or run.
                type: boolean
              phase:
                description: Phase is how far the run has come.
                type: string
              released:
                description: Released means that the new pods were allowed to start.
                type: boolean
              replicaSet:
                description: ReplicaSet is the one that is rolled out.
                type: string
              requests:
                description: Requests counts the times that podsteward hooks skip
                  or abort has been carried out for this run.
                format: int32
                type: integer
              revertOnPostFailure:
                description: RevertOnPostFailure is copied from the RolloutHook.
                type: boolean
              revertWhenStuckFor:
                description: RevertWhenStuckFor is copied from the RolloutHook.
                type: string
              reverted:
                description: Reverted means that the old revision was brought back.
                type: boolean
              revision:
                description: Revision is the number that kubectl rollout history shows
                  for this rollout.
                type: string
              root:
                description: Root is what the new pods were stuck on, if the rollout
                  was reverted for that.
                properties:
                  affects:
                    description: Affects has up to 20 workloads of this namespace
                      that suffer from the root, the nearest first.
                    items:
                      description: AffectedWorkload is one that suffers from a root.
                      properties:
                        namespace:
                          description: Namespace is the workload's namespace.
                          type: string
                        object:
                          description: Object is the workload, or a pod that has none,
                            as Kind/name.
                          type: string
                        pods:
                          description: Pods counts those that suffer. It is zero if
                            they are refused.
                          format: int32
                          type: integer
                      required:
                      - namespace
                      - object
                      - pods
                      type: object
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: atomic
                  cause:
                    description: Cause names what is broken, such as ServicePortWrong.
                    type: string
                  certainty:
                    description: Certainty is Certain, Likely or Possible.
                    type: string
                  changed:
                    description: Changed says when the object was last changed, and
                      by which field manager.
                    type: string
                  detail:
                    description: Detail narrows some causes.
                    type: string
                  evidence:
                    description: Evidence has what else points to the root. A line
                      that differs only in its times or counts is not replaced.
                    items:
                      type: string
                    maxItems: 10
                    type: array
                    x-kubernetes-list-type: atomic
                  field:
                    description: Field is the path in the object of what is wrong.
                    type: string
                  fix:
                    description: Fix says what to do.
                    type: string
                  message:
                    description: Message says what is wrong.
                    type: string
                  namespace:
                    description: Namespace is that of the object, or empty if it has
                      none.
                    type: string
                  object:
                    description: Object is what the fix is made on, as Kind/name.
                    type: string
                required:
                - cause
                - certainty
                - fix
                - object
                type: object
              serial:
                description: Serial is set if that had the concurrency Serial.
                type: boolean
              steps:
                description: Steps has each step with its state and attempts, in the
                  order that they run in.
                items:
                  description: StepRun is a step and its attempts.
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      description: Annotations are put on the pod, over those of the
                        app's template.
                      type: object
                    approval:
                      description: Approval makes the step wait for podsteward hooks
                        approve.
                      type: object
                    args:
                      description: Args replace the container's.
                      items:
                        type: string
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    attempts:
                      default: 1
                      description: Attempts is how many pods the step may use.
                      format: int32
                      maximum: 20
                      minimum: 1
                      type: integer
                    check:
                      description: Check names a SyntheticCheck of the namespace.
                        The step is a new run of it.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                      type: string
                    command:
                      description: Command replaces the container's command and args.
                      items:
                        type: string
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    container:
                      description: Container is the one to build on. The default is
                        the first.
                      type: string
                    env:
                      description: Env adds to the container's variables, and replaces
                        those with the same name.
                      items:
                        description: EnvVar represents an environment variable present
                          in a Container.
                        properties:
                          name:
                            description: |-
                              Name of the environment variable.
                              May consist of any printable ASCII characters except '='.
                            type: string
                          value:
                            description: |-
                              Variable references $(VAR_NAME) are expanded
                              using the previously defined environment variables in the container and
                              any service...
                            type: string
                          valueFrom:
                            description: Source for the environment variable's value.
                              Cannot be used if value is not empty.
                            properties:
                              configMapKeyRef:
                                description: Selects a key of a ConfigMap.
                                properties:
                                  key:
                                    description: |-
                                      The key to select from the ConfigMap's Data field.
                                      Keys in the BinaryData field are not currently propagated to container env vars.
                                    type: string
                                  name:
                                    default: ""
                                    description: |-
                                      Name of the referent.
                                      This field is effectively required, but due to backwards compatibility is
                                      allowed to be empty.
                                    type: string
                                  optional:
                                    description: Specify whether the ConfigMap or
                                      its key must be defined
                                    type: boolean
                                required:
                                - key
                                type: object
                                x-kubernetes-map-type: atomic
                              fieldRef:
                                description: |-
                                  Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                  spec.
                                properties:
                                  apiVersion:
                                    description: Version of the schema the FieldPath
                                      is written in terms of, defaults to "v1".
                                    type: string
                                  fieldPath:
                                    description: Path of the field to select in the
                                      specified API version.
                                    type: string
                                required:
                                - fieldPath
                                type: object
                                x-kubernetes-map-type: atomic
                              fileKeyRef:
                                description: |-
                                  FileKeyRef selects a key of the env file.
                                  Requires the EnvFiles feature gate to be enabled.
                                properties:
                                  key:
                                    description: The key within the env file. An invalid
                                      key will prevent the pod from starting.
                                    type: string
                                  optional:
                                    default: false
                                    description: |-
                                      Specify whether the file or its key must be defined. If the file or key
                                      does not exist, then the env var is not published.
                                    type: boolean
                                  path:
                                    description: |-
                                      The path within the volume from which to select the file.
                                      Must be relative and may not contain the '..' path or start with '..'.
                                    type: string
                                  volumeName:
                                    description: The name of the volume mount containing
                                      the env file.
                                    type: string
                                required:
                                - key
                                - path
                                - volumeName
                                type: object
                                x-kubernetes-map-type: atomic
                              resourceFieldRef:
                                description: |-
                                  Selects a resource of the container: only resources limits and requests
                                  (limits.cpu, limits.memory, limits.ephemeral-storage, requests.
                                properties:
                                  containerName:
                                    description: 'Container name: required for volumes,
                                      optional for env vars'
                                    type: string
                                  divisor:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: Specifies the output format of the
                                      exposed resources, defaults to "1"
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  resource:
                                    description: 'Required: resource to select'
                                    type: string
                                required:
                                - resource
                                type: object
                                x-kubernetes-map-type: atomic
                              secretKeyRef:
                                description: Selects a key of a secret in the pod's
                                  namespace
                                properties:
                                  key:
                                    description: The key of the secret to select from.  Must
                                      be a valid secret key.
                                    type: string
                                  name:
                                    default: ""
                                    description: |-
                                      Name of the referent.
                                      This field is effectively required, but due to backwards compatibility is
                                      allowed to be empty.
                                    type: string
                                  optional:
                                    description: Specify whether the Secret or its
                                      key must be defined
                                    type: boolean
                                required:
                                - key
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                        required:
                        - name
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    envFrom:
                      description: EnvFrom adds to the container's.
                      items:
                        description: EnvFromSource represents the source of a set
                          of ConfigMaps or Secrets
                        properties:
                          configMapRef:
                            description: The ConfigMap to select from
                            properties:
                              name:
                                default: ""
                                description: |-
                                  Name of the referent.
                                  This field is effectively required, but due to backwards compatibility is
                                  allowed to be empty.
                                type: string
                              optional:
                                description: Specify whether the ConfigMap must be
                                  defined
                                type: boolean
                            type: object
                            x-kubernetes-map-type: atomic
                          prefix:
                            description: |-
                              Optional text to prepend to the name of each environment variable.
                              May consist of any printable ASCII characters except '='.
                            type: string
                          secretRef:
                            description: The Secret to select from
                            properties:
                              name:
                                default: ""
                                description: |-
                                  Name of the referent.
                                  This field is effectively required, but due to backwards compatibility is
                                  allowed to be empty.
                                type: string
                              optional:
                                description: Specify whether the Secret must be defined
                                type: boolean
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    image:
                      description: Image replaces the container's image, and with
                        it its command and args.
                      minLength: 1
                      type: string
                    keepContainers:
                      description: |-
                        KeepContainers names init containers and other containers of the app that the pod has too. The latter become
                        native sidecars.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: set
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels are put on the pod, which has none of the
                        app's.
                      type: object
                    name:
                      description: Name is unique among the steps of its stage.
                      maxLength: 30
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    onDisruption:
                      description: OnDisruption is Count (the default), or Retry for
                        a pod that is evicted or deleted to use up no attempt.
                      enum:
                      - Count
                      - Retry
                      type: string
                    onFailure:
                      default: Abort
                      description: OnFailure says what happens when the last attempt
                        has failed.
                      enum:
                      - Abort
                      - Ignore
                      type: string
                    pause:
                      description: Pause makes the step wait for so long.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration from 1s to 720h, such as 90s or
                          5m
                        rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') &&
                          duration(self) >= duration('1s') && duration(self) <= duration('720h')
                    resources:
                      description: Resources replace the container's.
                      properties:
                        claims:
                          description: |-
                            Claims lists the names of resources, defined in spec.resourceClaims,
                            that are used by this container.
                          items:
                            description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                            properties:
                              name:
                                description: |-
                                  Name must match the name of one entry in pod.spec.resourceClaims of
                                  the Pod where this field is used.
                                type: string
                              request:
                                description: Request is the name chosen for a request
                                  in the referenced claim.
                                type: string
                            required:
                            - name
                            type: object
                          type: array
                          x-kubernetes-list-map-keys:
                          - name
                          x-kubernetes-list-type: map
                        limits:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          description: |-
                            Limits describes the maximum amount of compute resources allowed.
                            More info: https://kubernetes.
                          type: object
                        requests:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          description: Requests describes the minimum amount of compute
                            resources required.
                          type: object
                      type: object
                    stage:
                      description: Stage is Pre, Mid or Post.
                      type: string
                    state:
                      description: State is Pending, Running, Succeeded, Failed, Ignored,
                        Skipped or Stopped.
                      type: string
                    timeout:
                      default: 10m
                      description: Timeout limits each attempt, from the creation
                        of its pod. For an approval or a pause, the default of 10m
                        means none.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration from 1s to 720h, such as 90s or
                          5m
                        rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') &&
                          duration(self) >= duration('1s') && duration(self) <= duration('720h')
                    tries:
                      description: Tries has the attempts so far, the newest last.
                      items:
                        description: StepTry is one attempt. That of a check, a pause
                          or an approval has no pod.
                        properties:
                          advice:
                            description: Advice says what to do about a failure.
                            type: string
                          afterCheckRun:
                            description: AfterCheckRun is the number of the last run
                              of the step's SyntheticCheck that had started before
                              the attempt.
                            format: int64
                            type: integer
                          approvalID:
                            description: ApprovalID is what an approval must name.
                              It is drawn when the attempt starts, so none can be
                              given in advance.
                            type: string
                          approvedBy:
                            description: ApprovedBy is the name of the user who approved,
                              as the API server authenticated them.
                            type: string
                          deadline:
                            description: Deadline is when the run times out. A hook's
                              approval or pause may have none.
                            format: date-time
                            type: string
                          endTime:
                            description: EndTime is not set while the attempt is under
                              way.
                            format: date-time
                            type: string
                          log:
                            description: Log has the last lines of a step's newest
                              attempt, if it failed or its pod had to be removed.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          message:
                            description: Message is the evidence for the reason.
                            type: string
                          pod:
                            description: Pod is the name of the run's pod.
                            type: string
                          podUID:
                            description: PodUID is set once the pod is known to have
                              been created.
                            type: string
                          reason:
                            description: Reason, Message and Advice say why it failed
                              or, until it has ended, what keeps it from starting.
                            type: string
                          startTime:
                            description: StartTime is when the run began.
                            format: date-time
                            type: string
                        required:
                        - pod
                        - startTime
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    volumes:
                      description: Volumes names those of the pod's volumes that the
                        step mounts.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - name
                  - stage
                  - state
                  type: object
                  x-kubernetes-validations:
                  - message: set command, args or image, or the step would run the
                      app itself; or set check, pause or approval
                    rule: has(self.command) || has(self.args) || has(self.image) ||
                      has(self.check) || has(self.pause) || has(self.approval)
                  - message: check, pause and approval each take a step of their own,
                      without the fields for a pod
                    rule: '[has(self.check), has(self.pause), has(self.approval),
                      has(self.command) || has(self.args) || has(self.image) || has(self.container)
                      || has(self.env) || has(self.envFrom) || has(self.volumes) ||
                      has(self.resources) || has(self.labels) || has(self.annotations)
                      || has(self.keepContainers) || has(self.onDisruption)].filter(set,
                      set).size() <= 1'
                  - message: the timeout is shorter than the pause, so the step could
                      never pass
                    rule: '!has(self.pause) || !has(self.timeout) || duration(self.timeout)
                      == duration(''10m'') || duration(self.timeout) >= duration(self.pause)'
                maxItems: 30
                type: array
                x-kubernetes-list-type: atomic
              template:
                description: Template says what a revert does with the workload's
                  template. It is not set once that has been restored.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}

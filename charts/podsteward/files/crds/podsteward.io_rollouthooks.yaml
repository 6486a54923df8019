---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: rollouthooks.podsteward.io
spec:
  group: podsteward.io
  names:
    categories:
    - podsteward
    kind: RolloutHook
    listKind: RolloutHookList
    plural: rollouthooks
    singular: rollouthook
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.pre[*].name
      name: Pre
      type: string
    - jsonPath: .spec.mid[*].name
      name: Mid
      type: string
    - jsonPath: .spec.post[*].name
      name: Post
      type: string
    - jsonPath: .spec.version
      name: Version
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: State
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: RolloutHook has steps that run once for each rollout of the Deployments
          and StatefulSets that name it in podsteward.io/hooks.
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
              concurrency:
                description: Concurrency is Parallel (the default), or Serial to run
                  the steps of one workload at a time.
                enum:
                - Parallel
                - Serial
                type: string
              mid:
                description: Mid runs under the Recreate strategy, after the last
                  old pod has ended and before the first new one starts.
                items:
                  description: HookStep is one pod, built from a container of the
                    new revision; or a check, a pause or an approval.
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
                    volumes:
                      description: Volumes names those of the pod's volumes that the
                        step mounts.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - name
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
                maxItems: 10
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              onRollback:
                default: Skip
                description: OnRollback says whether the steps run again for a revision
                  that has served before.
                enum:
                - Skip
                - Run
                type: string
              post:
                description: Post runs once the rollout is complete.
                items:
                  description: HookStep is one pod, built from a container of the
                    new revision; or a check, a pause or an approval.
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
                    volumes:
                      description: Volumes names those of the pod's volumes that the
                        step mounts.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - name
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
                maxItems: 10
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              pre:
                description: Pre ends before any new pod starts, and before any old
                  pod stops.
                items:
                  description: HookStep is one pod, built from a container of the
                    new revision; or a check, a pause or an approval.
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
                    volumes:
                      description: Volumes names those of the pod's volumes that the
                        step mounts.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - name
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
                maxItems: 10
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              revertOnPostFailure:
                description: RevertOnPostFailure brings the old revision back when
                  a post step aborts.
                type: boolean
              revertWhenStuckFor:
                description: RevertWhenStuckFor brings the old revision back when
                  the new pods have had a cause of their own for so long.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration from 1s to 720h, such as 90s or 5m
                  rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                    >= duration('1s') && duration(self) <= duration('720h')
              version:
                description: 'Version says which release the steps are for. A workload
                  with podsteward.io/hooks: NAME@VERSION waits for exactly it.'
                maxLength: 128
                pattern: ^\S*$
                type: string
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status is the state that podsteward last observed. Its default
              keeps a deploying tool waiting until there is one.
            properties:
              conditions:
                description: Conditions has Ready, and Reconciling while steps are
                  under way or Stalled when one has failed.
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
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              turn:
                description: Turn is the attempt that last got leave to start, under
                  the concurrency Serial.
                properties:
                  pod:
                    description: Pod is the name of the attempt's pod.
                    type: string
                  run:
                    description: Run is the name of the HookRun.
                    type: string
                required:
                - pod
                - run
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}

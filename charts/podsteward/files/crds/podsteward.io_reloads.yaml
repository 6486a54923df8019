---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: reloads.podsteward.io
spec:
  group: podsteward.io
  names:
    categories:
    - podsteward
    kind: Reload
    listKind: ReloadList
    plural: reloads
    singular: reload
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Watching")].status
      name: Watching
      type: string
    - jsonPath: .status.stalePods
      name: Stale
      type: integer
    - jsonPath: .status.conditions[?(@.type=="UpToDate")].reason
      name: State
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="UpToDate")].message
      name: Message
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: Reload records what content the pods of a workload with podsteward.io/reload
          have. Only the operator writes it.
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
            description: Spec names the workload.
            properties:
              kind:
                description: Kind is Deployment, StatefulSet or DaemonSet.
                type: string
              name:
                description: Name is the workload's.
                type: string
            required:
            - kind
            - name
            type: object
          status:
            description: Status is the state that podsteward last observed.
            properties:
              conditions:
                description: Conditions are Watching and UpToDate.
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
              hasher:
                description: Hasher tells apart the keys that digests were made with.
                type: string
              observedGeneration:
                description: ObservedGeneration is the one that this status is about.
                format: int64
                type: integer
              root:
                description: Root is set while pods fail with the changed content.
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
              sources:
                description: Sources are what the workload is restarted for.
                items:
                  description: ReloadSource is a ConfigMap or Secret, or one key of
                    it.
                  properties:
                    changeTime:
                      description: ChangeTime is when a change was seen. It is cleared
                        once all pods have run well with it for a minute.
                      format: date-time
                      type: string
                    digest:
                      description: Digest stands for the content as it is now.
                      type: string
                    earlier:
                      description: Earlier has what older pods started with, the oldest
                        first.
                      items:
                        description: EarlierContent is that of the pods that were
                          created up to a time, and after the one before it in the
                          list.
                        properties:
                          digest:
                            description: Digest is absent if the pods have a mixture.
                            type: string
                          through:
                            description: Through is that time.
                            format: date-time
                            type: string
                        required:
                        - through
                        type: object
                      maxItems: 5
                      type: array
                      x-kubernetes-list-type: atomic
                    entry:
                      description: Entry is the key. It is absent if all are used.
                      type: string
                    kind:
                      description: Kind is ConfigMap or Secret.
                      type: string
                    name:
                      description: Name is the object's.
                      type: string
                  required:
                  - digest
                  - kind
                  - name
                  type: object
                maxItems: 500
                type: array
                x-kubernetes-list-type: atomic
              stalePods:
                description: StalePods counts those that started with other content
                  than there is now.
                format: int32
                type: integer
              staleSince:
                description: StaleSince is when the first of them became so.
                format: date-time
                type: string
              startupSeconds:
                description: |-
                  StartupSeconds is how long its pods took to get ready before a change that has yet to prove good. It is absent if
                  they were failing anyway.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}

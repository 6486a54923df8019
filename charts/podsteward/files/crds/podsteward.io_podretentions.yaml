---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: podretentions.podsteward.io
spec:
  group: podsteward.io
  names:
    categories:
    - podsteward
    kind: PodRetention
    listKind: PodRetentionList
    plural: podretentions
    singular: podretention
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.dryRun
      name: Dry Run
      type: boolean
    - jsonPath: .status.kept
      name: Kept
      type: integer
    - jsonPath: .status.protected
      name: Protected
      type: integer
    - jsonPath: .status.due
      name: Due
      type: integer
    - jsonPath: .status.removed
      name: Removed
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: PodRetention removes finished pods, by count and by age.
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
              dryRun:
                description: DryRun only counts the pods that are due.
                type: boolean
              keepFailed:
                description: KeepFailed is how many of the newest failed pods stay,
                  for each workload.
                format: int32
                minimum: 0
                type: integer
              keepSucceeded:
                description: KeepSucceeded is how many of the newest succeeded pods
                  stay, for each workload.
                format: int32
                minimum: 0
                type: integer
              maxAge:
                description: MaxAge is how long a pod stays after it has finished.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 30m or 72h
                  rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                    >= duration('0s')
              namespaceSelector:
                description: NamespaceSelector chooses the namespaces. Write {} for
                  all.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: matchLabels is a map of {key,value} pairs.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              ownerKinds:
                default:
                - None
                description: 'OwnerKinds are those whose pods it may remove: a built-in
                  kind such as Job, Kind.group for any other, or None.'
                items:
                  maxLength: 320
                  type: string
                  x-kubernetes-validations:
                  - message: must be None, a built-in workload such as Job, or Kind.group
                      such as Build.build.openshift.io
                    rule: self in ['None', 'Job', 'CronJob', 'Deployment', 'ReplicaSet',
                      'ReplicationController', 'StatefulSet', 'DaemonSet'] || self.matches('^[A-Z][A-Za-z0-9]*[.][a-z0-9.-]+$')
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              selector:
                description: Selector chooses pods by their labels. Without one, all
                  are chosen.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: matchLabels is a map of {key,value} pairs.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
            required:
            - namespaceSelector
            type: object
            x-kubernetes-validations:
            - message: set keepSucceeded, keepFailed or maxAge
              rule: has(self.keepSucceeded) || has(self.keepFailed) || has(self.maxAge)
          status:
            description: Status is the state that podsteward last observed.
            properties:
              conditions:
                description: Conditions has Ready.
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
              due:
                description: Due are past the limits, and wait for the rate limit
                  or for the end of the dry run.
                format: int32
                type: integer
              duePods:
                description: DuePods names the first ten of those, as namespace/name.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              kept:
                description: Kept are within the limits.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              protected:
                description: Protected have an owner that is still at work, or that
                  cannot be read, or they own a pod that is running.
                format: int32
                type: integer
              removed:
                description: Removed counts all that it has removed.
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

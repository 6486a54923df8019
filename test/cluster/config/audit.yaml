# What the operator and two workload controllers ask of the API server, and nothing else.
apiVersion: audit.k8s.io/v1
kind: Policy
rules:
  # Only its body says which pod a removal is for, and whether it is a dry run.
  - level: Request
    users: ["system:serviceaccount:podsteward:podsteward"]
    verbs: [delete]
    resources: [{group: "", resources: [pods]}]
  - level: Request
    users: ["system:serviceaccount:podsteward:podsteward"]
    resources: [{group: "", resources: [pods/eviction]}]
  - level: Metadata
    users: ["system:serviceaccount:podsteward:podsteward"]
  - level: Metadata
    users: ["system:serviceaccount:kube-system:deployment-controller", "system:serviceaccount:kube-system:statefulset-controller"]
    omitStages: [RequestReceived]

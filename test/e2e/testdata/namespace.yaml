apiVersion: v1
kind: Namespace
metadata:
  name: podsteward
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# The only one whose Secrets the operator may read.
apiVersion: v1
kind: Namespace
metadata:
  name: reload

# See what it gets, without a cluster: podsteward inject -f examples/baseline --diff
apiVersion: v1
kind: Namespace
metadata:
  name: podsteward-baseline
  labels:
    platform: baseline
    team: payments
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
  namespace: podsteward-baseline
spec:
  replicas: 2
  selector: {matchLabels: {app: ledger}}
  template:
    metadata:
      labels: {app: ledger}
    spec:
      containers:
        - name: app
          image: busybox:1
          command: [sh, -c, 'id -u; trap exit TERM; sleep 86400 & wait']

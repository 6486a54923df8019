# The version "broken" passes its steps, and then crashes.
apiVersion: podsteward.io/v1
kind: RolloutHook
metadata: {name: guard, namespace: podsteward-demo}
spec:
  version: "1"
  revertWhenStuckFor: 10s
  pre:
    - {name: sign-off, approval: {}}
  post:
    - {name: settle, pause: 2s}
    - {name: smoke, check: store-dns}
---
apiVersion: podsteward.io/v1
kind: SyntheticCheck
metadata: {name: store-dns, namespace: podsteward-demo}
spec:
  interval: 1h
  suspend: true
  probe: {dns: {name: store-0.store}}
---
apiVersion: v1
kind: Service
metadata: {name: store, namespace: podsteward-demo}
spec:
  clusterIP: None
  selector: {app: store}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
  namespace: podsteward-demo
  annotations: {podsteward.io/hooks: guard@1}
spec:
  replicas: 2
  serviceName: store
  selector:
    matchLabels: {app: store}
  template:
    metadata:
      labels: {app: store}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1
          command: [sh, -c, 'test $VERSION != broken && sleep 86400; echo "panic: cannot open the data of version $VERSION"; exit 2']
          env: [{name: VERSION, value: "1"}]
          readinessProbe: {exec: {command: ["true"]}, initialDelaySeconds: 1, periodSeconds: 1}

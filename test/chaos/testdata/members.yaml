# What the pipeline applies again and again, with a release's version for $RELEASE.
apiVersion: podsteward.io/v1
kind: RolloutHook
metadata: {name: guarded, namespace: chaos}
spec:
  version: "$RELEASE"
  revertWhenStuckFor: 5s
  pre:
    - {name: pre, command: ["true"], env: [{name: STEP, value: pre}]}
    - {name: sign-off, approval: {}}
  post:
    - {name: settle, pause: 1s}
    - {name: smoke, check: every-17s, onFailure: Ignore, timeout: 1m}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: members
  namespace: chaos
  annotations: {podsteward.io/hooks: "guarded@$RELEASE"}
spec:
  replicas: 2
  serviceName: members
  selector: {matchLabels: {app: members}}
  template:
    metadata:
      labels: {app: members}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1
          command: [sh, -c, 'test "$VERSION" = "${VERSION#crashes}" && sleep 86400']
          env: [{name: VERSION, value: "$RELEASE"}]
          readinessProbe: {exec: {command: ["true"]}, initialDelaySeconds: 1}

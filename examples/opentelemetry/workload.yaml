apiVersion: v1
kind: Namespace
metadata:
  name: podsteward-otel
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: billing
  namespace: podsteward-otel
spec:
  selector: {matchLabels: {app: billing}}
  template:
    metadata:
      labels: {app: billing, instrument: java}
    spec:
      containers:
        - name: app
          image: registry.example.com/shop/billing:1
          env:
            - {name: JAVA_TOOL_OPTIONS, value: -Xmx256m}

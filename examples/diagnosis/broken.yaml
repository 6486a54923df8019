# An outage of three Deployments that has one root, two pods with faults of their own, and a PodWatch for them all.
apiVersion: podsteward.io/v1
kind: PodWatch
metadata: {name: broken, namespace: podsteward-demo}
spec:
  selector:
    matchLabels: {example: broken}
  stuckFor: 5s
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: storefront, namespace: podsteward-demo, labels: {team: shop}}
spec:
  replicas: 3
  selector:
    matchLabels: {app: storefront}
  template:
    metadata:
      labels: {app: storefront, example: broken}
    spec:
      containers:
        - name: app
          image: busybox:1
          command: [httpd, -f, -p, "8080", -h, /etc]
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 2}
          volumeMounts: [{name: certs, mountPath: /certs}]
      terminationGracePeriodSeconds: 1
      volumes:
        - name: certs
          secret: {secretName: storefront-tls}
---
apiVersion: v1
kind: Service
metadata: {name: storefront, namespace: podsteward-demo}
spec:
  selector: {app: storefront}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gateway, namespace: podsteward-demo}
spec:
  replicas: 2
  selector:
    matchLabels: {app: gateway}
  template:
    metadata:
      labels: {app: gateway, example: broken}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1
          env: [{name: UPSTREAM_URL, value: "http://storefront/hostname"}]
          command:
            - sh
            - -c
            - |
              timeout 3 wget -q -O- "$UPSTREAM_URL" 2>/dev/null && exec httpd -f -p 8080 -h /etc
              echo "error: GET $UPSTREAM_URL: connection timed out"; exit 1
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 2}
---
apiVersion: v1
kind: Service
metadata: {name: gateway, namespace: podsteward-demo}
spec:
  selector: {app: gateway}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: mobile, namespace: podsteward-demo}
spec:
  replicas: 2
  selector:
    matchLabels: {app: mobile}
  template:
    metadata:
      labels: {app: mobile, example: broken}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1
          env: [{name: UPSTREAM_URL, value: "http://gateway/hostname"}]
          command:
            - sh
            - -c
            - |
              timeout 3 wget -q -O- "$UPSTREAM_URL" 2>/dev/null && exec httpd -f -p 8080 -h /etc
              echo "error: GET $UPSTREAM_URL: connection timed out"; exit 1
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 2}
---
apiVersion: v1
kind: Pod
metadata:
  name: importer
  namespace: podsteward-demo
  labels: {example: broken}
spec:
  containers:
    - name: app
      image: busybox:1
      command: [sh, -c, 'echo "importer: the feed has no header"; exit 3']
---
apiVersion: v1
kind: Pod
metadata:
  name: trainer
  namespace: podsteward-demo
  labels: {example: broken}
spec:
  containers:
    - name: app
      image: busybox:1
      resources:
        requests: {cpu: "900"}

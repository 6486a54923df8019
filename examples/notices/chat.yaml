# A stand-in for Slack, which logs the text of each notice.
# Set notify.webhook.url=http://chat.podsteward-demo/cgi-bin/notice, and read it with kubectl logs deploy/chat.
apiVersion: v1
kind: ConfigMap
metadata: {name: chat, namespace: podsteward-demo}
data:
  notice: |
    #!/bin/sh
    text=$(sed -e 's/^{"text":"//' -e 's/","id":".*//' -e 's/\\u003c/</g' -e 's/\\u003e/>/g' -e 's/\\"/"/g')
    printf '%b\n\n' "$text" >/proc/1/fd/1
    printf 'Content-Type: text/plain\r\n\r\nok'
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: chat, namespace: podsteward-demo}
spec:
  selector:
    matchLabels: {app: chat}
  template:
    metadata:
      labels: {app: chat}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: chat
          image: busybox:1
          command: [httpd, -f, -p, "8080", -h, /site]
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
          volumeMounts: [{name: script, mountPath: /site/cgi-bin}]
      volumes:
        - name: script
          configMap: {name: chat, defaultMode: 0555}
---
apiVersion: v1
kind: Service
metadata: {name: chat, namespace: podsteward-demo}
spec:
  selector: {app: chat}
  ports: [{port: 80, targetPort: 8080}]

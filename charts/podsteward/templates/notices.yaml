# The incidents that are open, and the notices that have yet to be sent. The operator fills it in.
apiVersion: v1
kind: ConfigMap
metadata:
  name: podsteward-incidents
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podsteward.labels" . | nindent 4 }}

apiVersion: v1
kind: Service
metadata:
  name: podsteward
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podsteward.labels" . | nindent 4 }}
spec:
  selector: {{- include "podsteward.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
    - {name: metrics, port: 8080, targetPort: metrics}
    {{- if .Values.checks.enabled }}
    - {name: checks, port: 80, targetPort: checks}
    {{- end }}
---
# The chart makes these three empty and the operator fills them in. So the two never write the same field,
# and uninstalling leaves no webhook behind.
apiVersion: v1
kind: Secret
metadata:
  name: podsteward-webhook-tls
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podsteward.labels" . | nindent 4 }}
{{- range list "Mutating" "Validating" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ . }}WebhookConfiguration
metadata:
  name: podsteward
  labels: {{- include "podsteward.labels" $ | nindent 4 }}
  annotations:
    # AKS would otherwise edit the namespace selectors.
    admissions.enforcer/disabled: "true"
{{- end }}

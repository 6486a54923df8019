{{- with .Values.monitoring }}
{{- if .serviceMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: podsteward
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "podsteward.monitoringLabels" $ | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "podsteward.selector" $ | nindent 6 }}
  # The kuberhealthy_* metrics have a namespace label of their own.
  endpoints: [{port: metrics, honorLabels: true}]
{{- end }}
{{- if .alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: podsteward
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "podsteward.monitoringLabels" $ | nindent 4 }}
{{- $groups := dict }}
{{- range ($.Files.Get "files/alerts.yaml" | fromYaml).groups }}{{ $_ := set $groups .name . }}{{ end }}
{{- with (include "podsteward.notify" $ | fromJson).alertmanager }}
{{- /* It has them from the operator, with their fixes. */}}
{{- if or .url .secret }}{{ $_ := unset $groups "podsteward-incidents" }}{{ end }}
{{- end }}
{{- if not (dig "symptomAlerts" true .) }}{{ $_ := unset $groups "podsteward-symptoms" }}{{ end }}
spec:
  groups:
    {{- range $groups }}
    - {{ toYaml . | nindent 6 | trim }}
    {{- end }}
{{- end }}
{{- if .dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: podsteward-dashboard
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "podsteward.monitoringLabels" $ | nindent 4 }}
    grafana_dashboard: "1"
data:
  podsteward.json: {{ $.Files.Get "files/dashboard.json" | quote }}
{{- end }}
{{- end }}

{{/* There is one podsteward in a cluster, so its objects have fixed names. */}}

{{- define "podsteward.selector" -}}
app.kubernetes.io/name: podsteward
{{- end }}

{{- define "podsteward.labels" -}}
{{ include "podsteward.selector" . }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Binds a ClusterRole to the operator. Takes (list $ ROLE). */}}
{{- define "podsteward.bind" -}}
{{- $ := index . 0 -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ index . 1 }}
  labels: {{- include "podsteward.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ index . 1 }}}
subjects:
  - {kind: ServiceAccount, name: podsteward, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}

{{/* Binds a role to an account, in the release's namespace. Takes (list $ KIND ROLE ACCOUNT). */}}
{{- define "podsteward.bindHere" -}}
{{- $ := index . 0 -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ ternary (index . 2) (index . 3) (eq (index . 1) "Role") }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "podsteward.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ index . 1 }}, name: {{ index . 2 }}}
subjects:
  - {kind: ServiceAccount, name: {{ index . 3 }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}

{{- define "podsteward.image" -}}
{{ .Values.image.repository }}:{{ toString (default .Chart.AppVersion .Values.image.tag) }}{{ with .Values.image.digest }}@{{ . }}{{ end }}
{{- end }}

{{/* The specs of the checks that are switched on, by name, as JSON. */}}
{{- define "podsteward.ownChecks" -}}
{{- $specs := dict }}
{{- range $name := list "dns" "deployment" "daemonset" }}
{{- $values := index $.Values.checks $name }}
{{- if $values.enabled }}
{{- $probe := dict $name (dict) "serviceAccountName" (print "podsteward-check-" $name) "imagePullSecrets" $.Values.imagePullSecrets }}
{{- $_ := set $specs $name (merge (dict "probe" $probe) (omit $values "enabled")) }}
{{- end }}
{{- end }}
{{- toJson $specs }}
{{- end }}

{{- define "podsteward.monitoringLabels" -}}
{{ toYaml (merge (include "podsteward.labels" . | fromYaml) .Values.monitoring.labels) }}
{{- end }}

{{/* The values under reload, as JSON. An upgrade from 0.1.0 with --reuse-values has no defaults for them. */}}
{{- define "podsteward.reload" -}}
{{- $given := .Values.reload | default dict -}}
{{ toJson (dict "enabled" (dig "enabled" true $given) "secretNamespaces" ($given.secretNamespaces | default list) "reloaderAnnotations" (dig "reloaderAnnotations" false $given)) }}
{{- end }}

{{/* The values under notify, as JSON, for the same reason. */}}
{{- define "podsteward.notify" -}}
{{- $given := .Values.notify | default dict -}}
{{- $none := dict "url" "" "secret" "" "watchdog" false -}}
{{- $all := dict "labels" (list "team") "logLines" false "resolveAfter" "1m" "cluster" "" "pageURL" "http://127.0.0.1:8411" -}}
{{- range $key, $value := $given }}{{ $_ := set $all $key $value }}{{ end -}}
{{- range list "alertmanager" "webhook" }}{{ $_ := set $all . (merge dict (index $given . | default dict) $none) }}{{ end -}}
{{ toJson $all }}
{{- end }}

{{/* The values under ports, as JSON, for the same reason. */}}
{{- define "podsteward.ports" -}}
{{- $ports := merge dict (.Values.ports | default dict) (dict "webhook" 9443 "metrics" 8080 "health" 8081 "checks" 8082) -}}
{{- if ne (values $ports | toStrings | uniq | len) 4 }}{{ fail "the four values under ports must differ" }}{{ end -}}
{{ toJson $ports }}
{{- end }}

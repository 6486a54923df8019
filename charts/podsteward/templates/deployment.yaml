{{- $notify := include "podsteward.notify" . | fromJson }}
{{- $ports := include "podsteward.ports" . | fromJson }}
{{- $secrets := dict }}
{{- range $receiver := list "alertmanager" "webhook" }}
{{- with (index $notify $receiver).secret }}{{ $_ := set $secrets $receiver . }}{{ end }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: podsteward
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podsteward.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  # The Service's routes follow readiness with a delay.
  minReadySeconds: 2
  strategy:
    {{- if .Values.hostNetwork }}
    # A replica has its node's ports, so a further one may find no node.
    rollingUpdate: {maxUnavailable: 1, maxSurge: 1}
    {{- else }}
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- end }}
  selector:
    matchLabels: {{- include "podsteward.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "podsteward.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: podsteward
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: {{ include "podsteward.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - operator
            # Keep answering until the Service has stopped sending calls here.
            - --shutdown-delay=5s
            - {{ print "--log-level=" .Values.logLevel | quote }}
            - {{ print "--certificate-lifetime=" .Values.certificateLifetime | quote }}
            - {{ print "--leader-elect-lease-duration=" (default "15s" .Values.leaseDuration) | quote }}
            - {{ print "--presets=" .Values.presets.enabled | quote }}
            - {{ print "--requires-annotation=" (dig "requiresAnnotation" true .Values.presets) | quote }}
            {{- range $port, $flag := dict "webhook" "webhook" "metrics" "metrics" "health" "health-probe" "checks" "checks" }}
            - {{ print "--" $flag "-bind-address=:" (index $ports $port | int) | quote }}
            {{- end }}
            {{- with .Values.repair }}
            - {{ print "--repair=" .enabled | quote }}
            - {{ print "--repair-dry-run=" .dryRun | quote }}
            - {{ print "--repair-failing-after=" .failingAfter | quote }}
            - {{ print "--repair-owner-interval=" .ownerInterval | quote }}
            - {{ print "--repair-pods-per-minute=" (int .podsPerMinute) | quote }}
            - {{ print "--repair-concurrent-rollouts=" (int .concurrentRollouts) | quote }}
            - {{ print "--repair-settle-for=" .settleFor | quote }}
            {{- end }}
            {{- with include "podsteward.reload" . | fromJson }}
            - {{ print "--reload=" .enabled | quote }}
            - {{ print "--reload-reloader-annotations=" .reloaderAnnotations | quote }}
            {{- with .secretNamespaces }}
            - {{ print "--reload-secret-namespaces=" (join "," .) | quote }}
            {{- end }}
            {{- end }}
            - {{ print "--diagnosis=" .Values.diagnosis.enabled | quote }}
            - {{ print "--stuck-for=" .Values.diagnosis.stuckFor | quote }}
            - {{ print "--diagnosis-logs=" (default false .Values.diagnosis.logs) | quote }}
            {{- with .Values.diagnosis.customResources }}
            - {{ print "--diagnosis-custom-resources=" (join "," .) | quote }}
            {{- end }}
            - {{ print "--hooks=" .Values.hooks.enabled | quote }}
            - {{ print "--owner-guard=" .Values.ownerGuard.enabled | quote }}
            - {{ print "--owner-guard-refuse=" .Values.ownerGuard.refuse | quote }}
            - {{ print "--owner-guard-resources=" (join "," .Values.ownerGuard.resources) | quote }}
            - {{ print "--retention=" .Values.retention.enabled | quote }}
            - {{ print "--retention-pods-per-minute=" (int .Values.retention.podsPerMinute) | quote }}
            - {{ print "--checks=" .Values.checks.enabled | quote }}
            - {{ print "--probe-image=" (include "podsteward.image" .) | quote }}
            - {{ print "--kuberhealthy-format=" .Values.checks.kuberhealthy.format | quote }}
            - {{ print "--kuberhealthy-error-label-length=" (int .Values.checks.kuberhealthy.errorLabelLength) | quote }}
            {{- range $name, $spec := include "podsteward.ownChecks" . | fromJson }}
            - {{ print "--own-check=" $name "=" (toJson $spec) | quote }}
            {{- end }}
            {{- range $receiver := list "alertmanager" "webhook" }}
            {{- with (index $notify $receiver).url }}
            - {{ print "--notify-" $receiver "-url=" . | replace "$" "$$" | quote }}
            {{- end }}
            {{- if hasKey $secrets $receiver }}
            - {{ print "--notify-" $receiver "-dir=/etc/podsteward/" $receiver | quote }}
            {{- end }}
            {{- end }}
            {{- with $notify }}
            - {{ print "--notify-alertmanager-watchdog=" .alertmanager.watchdog | quote }}
            - {{ print "--notify-labels=" (join "," .labels) | quote }}
            - {{ print "--notify-log-lines=" .logLines | quote }}
            - {{ print "--notify-resolve-after=" .resolveAfter | quote }}
            - {{ print "--notify-cluster=" .cluster | quote }}
            - {{ print "--notify-page-url=" .pageURL | quote }}
            {{- end }}
            {{- with .Values.exemptNamespaces }}
            - {{ print "--exempt-namespaces=" (join "," .) | quote }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            # The heap is mostly caches, which would be doubled by the default of 100.
            - {name: GOGC, value: "25"}
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory}
          ports:
            {{- range list "webhook" "metrics" "health" "checks" }}
            - {name: {{ . }}, containerPort: {{ index $ports . | int }}}
            {{- end }}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            # With no runAsUser here, OpenShift can choose one. Elsewhere the image's user applies.
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
      {{- with $secrets }}
          volumeMounts:
            {{- range $receiver, $_ := . }}
            - {name: {{ $receiver }}, mountPath: /etc/podsteward/{{ $receiver }}, readOnly: true}
            {{- end }}
      volumes:
        {{- range $receiver, $secret := . }}
        # A Secret that is missing must not keep the webhooks down. podsteward status reports it.
        - {name: {{ $receiver }}, secret: {secretName: {{ $secret | quote }}, optional: true}}
        {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- $own := dict "labelSelector" (dict "matchLabels" (include "podsteward.selector" . | fromYaml)) }}
        {{- range .Values.topologySpreadConstraints | default (list (dict "topologyKey" "kubernetes.io/hostname" "maxSkew" 1 "whenUnsatisfiable" "ScheduleAnyway")) }}
        - {{ hasKey . "labelSelector" | ternary . (merge dict . $own) | toJson }}
        {{- end }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with index $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: podsteward
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podsteward.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "podsteward.selector" . | nindent 6 }}
{{- end }}

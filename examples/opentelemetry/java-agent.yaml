# The OpenTelemetry Java agent, for pods with the label instrument: java. Their own JAVA_TOOL_OPTIONS stay.
# See what a pod gets, without a cluster: podsteward inject -f examples/opentelemetry --diff
apiVersion: podsteward.io/v1
kind: ClusterPodPreset
metadata:
  name: otel-java
spec:
  description: Traces and metrics from any JVM
  namespaceSelector: {}
  selector: {matchLabels: {instrument: java}}
  # An app may name its own service or collector.
  onConflict: Keep
  # The pod's own init containers get the option too, and a JVM does not start without the agent's file.
  initContainerPosition: First
  initContainers:
    - name: otel-agent
      # Put your copy of the agent's image here.
      image: registry.example.com/opentelemetry/autoinstrumentation-java:2
      command: [cp, /javaagent.jar, /otel/javaagent.jar]
      resources:
        requests: {cpu: 50m, memory: 32Mi}
        limits: {memory: 64Mi}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}
  volumes:
    - {name: otel-agent, emptyDir: {sizeLimit: 100Mi}}
  volumeMounts:
    - {name: otel-agent, mountPath: /otel}
  env:
    - name: OTEL_EXPORTER_OTLP_ENDPOINT
      value: http://collector.observability:4318
    - name: OTEL_SERVICE_NAME
      valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}
    - name: K8S_POD_NAME
      valueFrom: {fieldRef: {fieldPath: metadata.name}}
  fromNamespace:
    - {label: kubernetes.io/metadata.name, toEnv: K8S_NAMESPACE}
  envAppend:
    - name: JAVA_TOOL_OPTIONS
      value: -javaagent:/otel/javaagent.jar
    - name: OTEL_RESOURCE_ATTRIBUTES
      value: k8s.namespace.name=$(K8S_NAMESPACE),k8s.pod.name=$(K8S_POD_NAME)
      separator: ","

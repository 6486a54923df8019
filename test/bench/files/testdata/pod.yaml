# A small healthy pod, as kubectl prints it. Small pods are the hard case, since a gibibyte holds more of them.
apiVersion: v1
kind: Pod
metadata:
  annotations: {prometheus.io/scrape: "true", checksum/config: $CHECKSUM}
  creationTimestamp: $TIME
  generateName: $APP-$HASH-
  labels: {app.kubernetes.io/name: $APP, app.kubernetes.io/version: 1.42.0, pod-template-hash: $HASH}
  name: $APP-$HASH-$SUFFIX
  namespace: $TEAM
  ownerReferences: [{apiVersion: apps/v1, blockOwnerDeletion: true, controller: true, kind: ReplicaSet, name: $APP-$HASH, uid: $OWNER}]
  resourceVersion: $VERSION
  uid: $UID
spec:
  containers:
    - name: app
      image: registry.example.com/$TEAM/$APP:1.42.0
      imagePullPolicy: IfNotPresent
      env:
        - {name: SERVICE_NAME, value: $APP}
        - {name: LOG_LEVEL, value: info}
        - {name: DATABASE_PASSWORD, valueFrom: {secretKeyRef: {name: $APP, key: password}}}
      ports: [{name: http, containerPort: 8080, protocol: TCP}]
      readinessProbe: {failureThreshold: 3, httpGet: {path: /readyz, port: http, scheme: HTTP}, periodSeconds: 10, successThreshold: 1, timeoutSeconds: 1}
      resources: {requests: {cpu: 250m, memory: 256Mi}, limits: {memory: 512Mi}}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts: [{mountPath: /var/run/secrets/kubernetes.io/serviceaccount, name: kube-api-access-$VOLUME, readOnly: true}]
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  nodeName: $NODE
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  serviceAccount: default
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations:
    - {effect: NoExecute, key: node.kubernetes.io/not-ready, operator: Exists, tolerationSeconds: 300}
    - {effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 300}
  volumes:
    - name: kube-api-access-$VOLUME
      projected:
        defaultMode: 420
        sources:
          - serviceAccountToken: {expirationSeconds: 3607, path: token}
          - configMap: {items: [{key: ca.crt, path: ca.crt}], name: kube-root-ca.crt}
          - downwardAPI: {items: [{fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}, path: namespace}]}
status:
  conditions:
    - {lastProbeTime: null, lastTransitionTime: $LATER, status: "True", type: PodReadyToStartContainers}
    - {lastProbeTime: null, lastTransitionTime: $TIME, status: "True", type: Initialized}
    - {lastProbeTime: null, lastTransitionTime: $LATER, status: "True", type: Ready}
    - {lastProbeTime: null, lastTransitionTime: $LATER, status: "True", type: ContainersReady}
    - {lastProbeTime: null, lastTransitionTime: $TIME, status: "True", type: PodScheduled}
  containerStatuses:
    - name: app
      containerID: containerd://$CONTAINER
      image: registry.example.com/$TEAM/$APP:1.42.0
      imageID: registry.example.com/$TEAM/$APP@sha256:$DIGEST
      lastState: {}
      ready: true
      restartCount: 0
      started: true
      state: {running: {startedAt: $LATER}}
      volumeMounts: [{mountPath: /var/run/secrets/kubernetes.io/serviceaccount, name: kube-api-access-$VOLUME, readOnly: true, recursiveReadOnly: Disabled}]
  hostIP: $HOST
  hostIPs: [{ip: $HOST}]
  phase: Running
  podIP: $IP
  podIPs: [{ip: $IP}]
  qosClass: Burstable
  startTime: $TIME

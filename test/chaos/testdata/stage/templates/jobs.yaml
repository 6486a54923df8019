apiVersion: podsteward.io/v1
kind: RolloutHook
metadata: {name: steps}
spec:
  {{- range list "pre" "mid" "post" }}
  {{ . }}:
    - name: {{ . }}
      command: [sh, -c, 'sleep 2; test "$VERSION" = "${VERSION#fails-in-$STEP}"']
      env: [{name: STEP, value: {{ . }}}]
  {{- end }}
{{- range list 10 13 17 }}
---
apiVersion: podsteward.io/v1
kind: SyntheticCheck
metadata: {name: every-{{ . }}s}
spec:
  interval: {{ . }}s
  requireReport: true
  template:
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: check
          image: busybox:1
          command:
            - sh
            - -c
            - |
              text=$HOSTNAME/$(cat /proc/sys/kernel/random/uuid)
              sleep 1
              until timeout 5 wget -qO- --header "kh-run-uuid: $KH_RUN_UUID" --post-data "{\"Errors\": [\"$text\"]}" "$KH_REPORTING_URL"; do sleep 1; done
              printf %s "$text" >/dev/termination-log
{{- end }}
---
apiVersion: podsteward.io/v1
kind: PodWatch
metadata: {name: all}
spec: {stuckFor: 5s}
---
apiVersion: podsteward.io/v1
kind: PodRetention
metadata: {name: chaos}
spec: {namespaceSelector: {matchLabels: {chaos: "true"}}, ownerKinds: [Job], keepSucceeded: 0, keepFailed: 0}
---
# Its first pod finishes, and is not the retention's to remove.
apiVersion: batch/v1
kind: Job
metadata: {name: endless}
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  backoffLimit: 1000
  template:
    spec:
      restartPolicy: OnFailure
      terminationGracePeriodSeconds: 1
      containers: [{name: app, image: "busybox:1", command: [sh, -c, 'test "$JOB_COMPLETION_INDEX" = 0 || sleep 86400']}]
---
# The operator may not read it, so it cannot tell whether a reference to it is sound.
{apiVersion: v1, kind: Secret, metadata: {name: owner}}

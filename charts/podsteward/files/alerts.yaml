groups:
  - name: podsteward-incidents
    rules:
      # While no leader says what is open, what was firing goes on firing.
      - alert: PodstewardIncident
        expr: |
          max without (instance, job, namespace, pod, container, endpoint, service) (podsteward_incident)
          or (max without (alertname, alertstate, namespace) (ALERTS{alertname="PodstewardIncident", alertstate="firing"}) unless on () podsteward_incidents_open)
        labels:
          namespace: "{{ $labels.incident_namespace }}"
        annotations:
          summary: "{{ $labels.cause }} on {{ $labels.object }}{{ with $labels.incident_namespace }} in {{ . }}{{ end }}"
          command: "podsteward status {{ with $labels.incident_namespace }}-n {{ . }}{{ else }}-A{{ end }}"
  # What no incident tells of.
  - name: podsteward
    rules:
      - alert: PodstewardHasNoLeader
        expr: absent(leader_election_master_status{name="podsteward"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of podsteward leads. Checks do not run, and rollouts with hooks wait.
      - alert: PodstewardWebhookUnreachable
        expr: min(podsteward_webhook_reachable) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The API server cannot reach podsteward's webhooks, so new pods get no presets. Run: podsteward doctor"
      - alert: PodstewardCertificateExpiring
        expr: min(podsteward_certificate_expiry_timestamp_seconds) - time() < 3600
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The webhook certificate has less than an hour left, and has not been replaced.
      - alert: PodstewardReceiverFailing
        expr: min by (receiver) (podsteward_notice_receiver_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Notices do not reach the {{ $labels.receiver }}. Run: podsteward status"
      - alert: PodsMissedPreset
        expr: max by (preset_namespace, preset) (podsteward_preset_pods{state="missed"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Pods are running without preset {{ $labels.preset }}. Run: podsteward presets -A"
      - alert: SyntheticCheckStale
        expr: max by (check_namespace, check) (podsteward_check_stale) == 1 unless max by (check_namespace, check) (podsteward_check_silenced) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The result of check {{ $labels.check_namespace }}/{{ $labels.check }} is overdue."
      - alert: BadOwnerReferences
        expr: sum by (fault) (increase(podsteward_owner_reference_faults_total[30m])) > 0
        labels: {severity: info}
        annotations:
          summary: "Something writes owner references with the fault {{ $labels.fault }}. See the BadOwnerReference Events."
  # Each of these is an incident too.
  - name: podsteward-symptoms
    rules:
      - alert: PodsStuck
        expr: max by (pod_namespace, cause) (podsteward_stuck_pods) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Pods are stuck with {{ $labels.cause }}. Run: podsteward why -n {{ $labels.pod_namespace }}"
      - alert: RepairHalted
        expr: sum(increase(podsteward_repairs_total{outcome="halted"}[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A replacement missed its preset too. Run: podsteward presets -A"
      - alert: SyntheticCheckFailing
        expr: min by (check_namespace, check) (podsteward_check_healthy) == 0 unless max by (check_namespace, check) (podsteward_check_silenced) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Check {{ $labels.check }} fails. Run: podsteward checks {{ $labels.check }} -n {{ $labels.check_namespace }}"
      - alert: RolloutHookStopped
        expr: max by (deployment_namespace, deployment) (podsteward_rollout_hooks{phase=~"Failed|Waiting", statefulset=""}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A hook has stopped a rollout. Run: podsteward hooks status deploy/{{ $labels.deployment }} -n {{ $labels.deployment_namespace }}"
      - alert: StatefulSetHookStopped
        expr: max by (deployment_namespace, statefulset) (podsteward_rollout_hooks{phase=~"Failed|Waiting", statefulset!=""}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A hook has stopped a rollout. Run: podsteward hooks status sts/{{ $labels.statefulset }} -n {{ $labels.deployment_namespace }}"

# For promtool test rules, which make lint runs.
rule_files: [../../charts/podsteward/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a failed hook fires for its own kind of workload, and one that is under way does not
    interval: 1m
    input_series:
      - series: podsteward_rollout_hooks{deployment_namespace="shop", deployment="web", phase="Failed"}
        values: 1x10
      - series: podsteward_rollout_hooks{deployment_namespace="shop", statefulset="db", phase="Failed"}
        values: 1x10
      - series: podsteward_rollout_hooks{deployment_namespace="shop", statefulset="queue", phase="Pre"}
        values: 1x10
    alert_rule_test:
      - eval_time: 6m
        alertname: RolloutHookStopped
        exp_alerts:
          - exp_labels: {severity: warning, deployment_namespace: shop, deployment: web}
            exp_annotations: {summary: "A hook has stopped a rollout. Run: podsteward hooks status deploy/web -n shop"}
      - eval_time: 6m
        alertname: StatefulSetHookStopped
        exp_alerts:
          - exp_labels: {severity: warning, deployment_namespace: shop, statefulset: db}
            exp_annotations: {summary: "A hook has stopped a rollout. Run: podsteward hooks status sts/db -n shop"}

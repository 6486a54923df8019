# For promtool test rules, which make lint runs.
rule_files: [../../charts/podsteward/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: an incident fires once under its team, outlasts the operator, and ends when the next leader says so
    interval: 1m
    input_series:
      - series: podsteward_incident{pod="a", namespace="podsteward", id="1", type="Root", cause="ScaledToZero", severity="critical", incident_namespace="data", object="StatefulSet/db", workload="StatefulSet/db", team="storage"}
        values: 1 1 1 stale
      - series: podsteward_incidents_open{pod="a"}
        values: 1 1 1 stale
      - series: podsteward_incident{pod="b", namespace="podsteward", id="1", type="Root", cause="ScaledToZero", severity="critical", incident_namespace="data", object="StatefulSet/db", workload="StatefulSet/db", team="storage"}
        values: _x30 1 1 stale
      - series: podsteward_incidents_open{pod="b"}
        values: _x30 1 1 0 0 0
    alert_rule_test:
      - eval_time: 1m
        alertname: PodstewardIncident
        exp_alerts: &firing
          - exp_labels: {id: "1", type: Root, cause: ScaledToZero, severity: critical, namespace: data, incident_namespace: data, object: StatefulSet/db, workload: StatefulSet/db, team: storage}
            exp_annotations: {summary: ScaledToZero on StatefulSet/db in data, command: podsteward status -n data}
      - {eval_time: 25m, alertname: PodstewardIncident, exp_alerts: *firing}
      - {eval_time: 31m, alertname: PodstewardIncident, exp_alerts: *firing}
      - {eval_time: 33m, alertname: PodstewardIncident, exp_alerts: []}

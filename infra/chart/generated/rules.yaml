# Prometheus rules for Rollcall's /metrics. docs/reference/monitoring.md explains each alert.
# Scrape it as job "rollcall". An object's namespace is read from object_namespace, since some setups replace namespace.
groups:
  - name: rollcall-incidents
    rules:
      # One alert for one cause. A hub that sends its incidents to Alertmanager itself, with their words, needs none.
      - alert: RollcallIncidentOpen
        expr: |
          max by (hub, incident, severity, state, object) (rollcall_incident_clusters)
          unless on (hub) rollcall_unsent_alerts{sink=~"alertmanager.*"}
        keep_firing_for: 2m # Bridges a restart of Rollcall.
        annotations:
          summary: "{{ $labels.state }}{{ with $labels.object }} in {{ . }}{{ end }} on {{ $labels.hub }}{{ if gt $value 0.0 }}, on {{ $value }} of its clusters{{ end }}"
          description: "For the error and the timeline: rollcall incidents {{ $labels.incident }}"

      - alert: RollcallAlertsUnsent
        expr: max by (hub, sink) (rollcall_unsent_alerts) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} alerts of {{ $labels.hub }} wait for the sink {{ $labels.sink }}"
          description: They are kept. rollcall doctor gives the sink's last answer.

      - alert: RollcallAlertRefused
        expr: sum by (hub, sink) (increase(rollcall_alerts_total{outcome="refused"}[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: The sink {{ $labels.sink }} has refused an alert of {{ $labels.hub }}, which is not sent again
          description: rollcall doctor gives the sink's answer, and rollcall incidents what was not told.

  # One alert for each object, whatever the cause, and silenced or not. Leave this group out if incidents serve you.
  - name: rollcall-fleet
    rules:
      # The time comes from the journal, so a restart of Rollcall or of Prometheus does not start it again.
      - record: rollcall:object_unwell:seconds
        expr: |
          max by (hub, group, kind, namespace, object_namespace, name, health) (rollcall_object_health{health!="ready"})
          * on (hub, group, kind, namespace, object_namespace, name) group_left ()
          (time() - max by (hub, group, kind, namespace, object_namespace, name) (rollcall_object_since_timestamp_seconds))

      - alert: RollcallObjectFailed
        expr: rollcall:object_unwell:seconds{health="failed"} > 5 * 60
        keep_firing_for: 2m # Bridges a restart of Rollcall.
        labels: { severity: critical }
        annotations: &unwell
          summary: "{{ $labels.kind }} {{ with $labels.object_namespace }}{{ . }}/{{ end }}{{ $labels.name }} has been {{ $labels.health }} for {{ $value | humanizeDuration }}"
          description: &cause "For the cause: rollcall status {{ $labels.kind }}{{ with $labels.group }}.{{ . }}{{ end }}/{{ $labels.name }}{{ with $labels.object_namespace }} -n {{ . }}{{ end }}"

      - alert: RollcallObjectDrifted
        expr: rollcall:object_unwell:seconds{health="drifted"} > 30 * 60
        keep_firing_for: 2m
        labels: { severity: warning }
        annotations: *unwell

      # A cluster is unknown once its agent has been silent for --silent-after.
      - alert: RollcallClusterOffline
        expr: rollcall:object_unwell:seconds{health="unknown", kind="Cluster", group=~"fleet.cattle.io|"} > 5 * 60
        keep_firing_for: 2m
        labels: { severity: warning }
        annotations: *unwell

      - alert: RollcallObjectUnknown
        expr: |
          rollcall:object_unwell:seconds{health="unknown"} > 30 * 60
          unless rollcall:object_unwell:seconds{kind="Cluster", group=~"fleet.cattle.io|"}
        keep_firing_for: 2m
        labels: { severity: warning }
        annotations: *unwell

      - alert: RollcallUpgradeStuck
        expr: rollcall:object_unwell:seconds{health="waiting", kind="HostedCluster"} > 2 * 3600
        keep_firing_for: 2m
        labels: { severity: warning }
        annotations: *unwell

      - alert: RollcallRunStuck
        expr: rollcall:object_unwell:seconds{health="waiting", kind=~"(Cluster)?StagedUpdateRun"} > 12 * 3600
        keep_firing_for: 2m
        labels: { severity: warning }
        annotations: *unwell

      - alert: RollcallRolloutStuck
        expr: rollcall:object_unwell:seconds{health="waiting", kind!~"HostedCluster|(Cluster)?StagedUpdateRun"} > 3600
        keep_firing_for: 2m
        labels: { severity: warning }
        annotations: *unwell

      # The rules above start again at each change of health, so they miss an object that keeps changing. These two do not.
      - alert: RollcallObjectFlapping
        expr: |
          sum by (hub, group, kind, namespace, object_namespace, name) (changes(rollcall_object_since_timestamp_seconds[30m])) >= 4
          and
          sum by (hub, group, kind, namespace, object_namespace, name) (count_over_time(rollcall_object_health{health="failed"}[30m]))
          > sum by (hub, group, kind, namespace, object_namespace, name) (count_over_time(rollcall_object_since_timestamp_seconds[30m])) / 3
        keep_firing_for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.kind }} {{ with $labels.object_namespace }}{{ . }}/{{ end }}{{ $labels.name }} keeps failing, and has changed its health {{ $value }} times in 30 minutes"
          description: *cause

      - alert: RollcallObjectNotReady
        expr: |
          time() - max by (hub, group, kind, namespace, object_namespace, name) (rollcall_object_not_ready_since_timestamp_seconds) > 3600
          and on (hub, group, kind, namespace, object_namespace, name) count_over_time(rollcall_object_health{health=~"failed|unknown|drifted"}[1h])
          unless on (hub, group, kind, namespace, object_namespace, name) ALERTS{alertstate="firing", alertname=~"Rollcall.+", alertname!="RollcallObjectNotReady"}
        keep_firing_for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.kind }} {{ with $labels.object_namespace }}{{ . }}/{{ end }}{{ $labels.name }} has not been ready for {{ $value | humanizeDuration }}"
          description: *cause

  - name: rollcall-itself
    rules:
      - alert: RollcallDown
        expr: up{job="rollcall"} == 0 or absent(up{job="rollcall"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Rollcall cannot be scraped, so its other alerts may be silent
          description: Check that it runs, and that its --health address can be reached from Prometheus.

      - alert: RollcallNotWatching
        expr: |
          max by (hub) (rollcall_watcher_active) == 0
          or max by (hub) (rollcall_watcher_failing_systems) > 0
          or time() - max by (hub) (rollcall_watcher_heartbeat_timestamp_seconds) > 60
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Rollcall does not see the changes on {{ $labels.hub }}, so what it shows is going stale
          description: Its log and rollcall doctor give the cause.

      - alert: RollcallPassesFailing
        expr: sum by (hub, system) (rollcall_failing_objects) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.system }} keeps failing on {{ $value }} objects of {{ $labels.hub }}"
          description: rollcall doctor names them and the cause.

      - alert: RollcallBehind
        expr: max by (hub) (rollcall_lag_seconds) > 120
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Changes on {{ $labels.hub }} wait {{ $value | humanizeDuration }} for Rollcall
          description: Give it more CPU, or see whether the API server is slow.

      - alert: RollcallYielding
        expr: sum by (hub, part, manager) (rollcall_yielded_objects) > 0
        keep_firing_for: 15m # A contest that goes on pauses briefly each hour.
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.manager }} keeps replacing what part {{ $labels.part }} writes on {{ $labels.hub }}"
          description: Stop one of the two writers, or take the part over.

      - alert: RollcallLeaseExpired
        expr: time() - max by (hub, part) (rollcall_takeover_lease_expiry_timestamp_seconds) > 0
        labels: { severity: critical }
        annotations:
          summary: The takeover Hold of part {{ $labels.part }} on {{ $labels.hub }} has run out
          description: rollcall doctor says why it is not renewed, and who writes that status meanwhile.

      - alert: RollcallEventsUnsent
        expr: max by (hub) (rollcall_unsent_events) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} events of {{ $labels.hub }} wait for the sink"
          description: They are kept. rollcall doctor gives the sink's last answer.

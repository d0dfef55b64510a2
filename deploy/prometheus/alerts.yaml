# The thresholds are a start: set them for your own traffic and budget.

groups:
  - name: tracejury-collector
    rules:
      - alert: TracejuryDown
        expr: up{job="tracejury"} == 0 or absent(up{job="tracejury"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The collector cannot be scraped. It is down, or the read token is wrong.

      - alert: TracejuryNotReady
        expr: tracejury_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} takes no telemetry. /readyz says why."

      # Its supervisor replaces it too quickly for TracejuryDown to notice.
      - alert: TracejuryRestarting
        expr: changes(process_start_time_seconds{job="tracejury"}[15m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has started {{ $value }} times in 15 minutes. Its log says why."

      - alert: TracejuryScoringBacklog
        expr: tracejury_longest_wait_seconds > 300 and tracejury_scoring == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A trace has waited {{ $value | humanizeDuration }} for a scorer on {{ $labels.instance }}."

      - alert: TracejuryRefusingRequests
        expr: rate(tracejury_refused_requests_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing requests as {{ $labels.cause }}."

      - alert: TracejuryWorkersLost
        expr: increase(tracejury_workers_lost_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A scorer crashed or hung on {{ $labels.instance }}. `tracejury status` gives the reasons."

      - alert: TracejuryOutboxDropping
        expr: increase(tracejury_outbox_dropped_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has dropped what was meant for its {{ $labels.outlet }} outlet."

      - alert: TracejuryJudgingSpend
        expr: sum(increase(tracejury_judging_usd_total[1h])) > 5
        labels: {severity: warning}
        annotations:
          summary: 'Judging cost ${{ $value | printf "%.2f" }} in the last hour.'

  - name: tracejury-agents
    rules:
      - alert: AgentFailureRate
        expr: |
          sum by (agent, version, environment) (increase(tracejury_runs_total{verdict="fail"}[30m]))
            / sum by (agent, version, environment) (increase(tracejury_runs_total[30m])) > 0.2
          and sum by (agent, version, environment) (increase(tracejury_runs_total[30m])) >= 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.agent }} {{ $labels.version }} fails {{ $value | humanizePercentage }} of its runs."

      # increase() misses a series that starts above zero, so these two also look for new series.
      - alert: AgentHalted
        expr: |
          sum by (agent, version, environment) (
            increase(tracejury_halts_total[15m]) > 0
            or (tracejury_halts_total > 0 unless last_over_time(tracejury_halts_total[15m] offset 15m))
          )
        labels: {severity: warning}
        annotations:
          summary: "The kernel halted a run of {{ $labels.agent }} {{ $labels.version }}."

      # A halt is a critical finding too, but has its own alert.
      - alert: AgentCriticalFinding
        expr: |
          sum by (agent, version, environment, rule) (
            increase(tracejury_findings_total{severity="critical",rule!="governance.halted"}[15m]) > 0
            or (
              tracejury_findings_total{severity="critical",rule!="governance.halted"}
              unless last_over_time(tracejury_findings_total[15m] offset 15m)
            )
          )
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.agent }} {{ $labels.version }} has a critical finding: {{ $labels.rule }}."

      - alert: AgentSpend
        expr: sum by (agent, environment) (increase(tracejury_cost_usd_total[1h])) > 25
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.agent }} spent ${{ $value | printf "%.2f" }} in the last hour.'

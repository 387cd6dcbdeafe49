# This file is merged over alerts.yaml. A metric that is absent has no labels, so this one alert must name its application.
metadata:
  name: hendelsesflyt-arbeidsflyt
  namespace: bidrag
  labels:
    team: bidrag
spec:
  groups:
    - name: hendelsesflyt-arbeidsflyt
      rules:
        - alert: NotReporting
          expr: absent(hendelsesflyt_paused{app="hendelsesflyt-arbeidsflyt"})
          for: 10m
          labels: { namespace: bidrag, severity: critical }
          annotations:
            summary: 'arbeidsflyt has 0 replicas that run and reach their database'
            action: Follow the section NotReporting in the runbook
            runbook_url: ${RUNBOOK_URL}#notreporting
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

# This file is merged over alerts.yaml. A metric that is absent has no labels, so this one alert must name its application.
metadata:
  name: hendelsesflyt-abonnent
  namespace: teamforeldrepenger
  labels:
    team: teamforeldrepenger
spec:
  groups:
    - name: hendelsesflyt-abonnent
      rules:
        - alert: NotReporting
          expr: absent(hendelsesflyt_paused{app="hendelsesflyt-abonnent"})
          for: 10m
          labels: { namespace: teamforeldrepenger, severity: critical }
          annotations:
            summary: 'abonnent has 0 replicas that run and reach their database'
            action: Follow the section NotReporting in the runbook
            runbook_url: ${RUNBOOK_URL}#notreporting
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

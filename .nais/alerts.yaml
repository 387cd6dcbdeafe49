# Applied with alerts.<flow>.yaml as its mixin. Each alert has its section in docs/runbook.md.
# Every query keeps the labels `app` and `namespace`, by which NAIS sends an alert to the team that it concerns.
# Apply it only through .github/scripts/deploy.mjs, which fills in RUNBOOK_URL and DASHBOARD_URL. See docs/deploy.md.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
spec:
  groups:
    - name: hendelsesflyt
      rules:
        - alert: IntakeBehind
          expr: |
            sum by (namespace, app, flyt) (max by (namespace, app, flyt, topic, partition) (min_over_time(hendelsesflyt_kafka_lag[10m]))) > 0
              unless sum by (namespace, app, flyt) (increase(hendelsesflyt_kafka_records_total[10m])) > 0
            or sum by (namespace, app, flyt) (max by (namespace, app, flyt, topic, partition) (min_over_time(hendelsesflyt_kafka_lag[1h]))) > 0
            or max by (namespace, app, flyt) (hendelsesflyt_kafka_consumer_up) == 0
          for: 10m
          labels: { severity: critical }
          annotations:
            summary: '{{ $labels.flyt }} is not keeping up with Kafka. {{ if gt $value 0.0 }}Unread records: at least {{ $value | printf "%.0f" }}{{ else }}Replicas that read: 0{{ end }}'
            action: Follow the section IntakeBehind in the runbook
            runbook_url: ${RUNBOOK_URL}#intakebehind
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        - alert: RecordsLost
          expr: max by (namespace, app, flyt) (hendelsesflyt_records_lost) > 0
          labels: { severity: critical }
          annotations:
            summary: '{{ $labels.flyt }} lost records that a topic dropped before they were read. Records: {{ $value | printf "%.0f" }}'
            action: Follow the section RecordsLost in the runbook
            runbook_url: ${RUNBOOK_URL}#recordslost
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        - alert: WorkerDown
          expr: |
            count by (namespace, app, flyt, queue) (hendelsesflyt_worker_up)
              and max by (namespace, app, flyt, queue) (hendelsesflyt_worker_up) == 0
          for: 10m
          labels: { severity: critical }
          annotations:
            summary: '{{ $labels.flyt }} has no worker on the task queue {{ $labels.queue }}. Replicas that try to start one: {{ $value | printf "%.0f" }}'
            action: Follow the section WorkerDown in the runbook
            runbook_url: ${RUNBOOK_URL}#workerdown
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        # One alert for each cause. The half hour is counted for the whole flow, since `for` would begin again each
        # time that an outage changed its cause, as from a time-out to a 503.
        - alert: CallsFailing
          expr: |
            max by (namespace, app, flyt, cause) (hendelsesflyt_failing_by_cause) > 0
              and on (namespace, app, flyt)
                count_over_time((max by (namespace, app, flyt) (hendelsesflyt_failing_by_cause) > 0)[30m:1m]) >= 30
          labels: { severity: warning }
          annotations:
            summary: '{{ $labels.flyt }} has had failing calls for half an hour. Failing with {{ $labels.cause }}: {{ $value | printf "%.0f" }}'
            action: Follow the section CallsFailing in the runbook
            runbook_url: ${RUNBOOK_URL}#callsfailing
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        - alert: WorkOverdue
          expr: |
            max by (namespace, app, flyt) (hendelsesflyt_overdue) > 0
              unless max by (namespace, app, flyt) (hendelsesflyt_paused) == 1
          for: 1h
          labels: { severity: critical }
          annotations:
            summary: '{{ $labels.flyt }} has had overdue work for an hour. Overdue: {{ $value | printf "%.0f" }}'
            action: Follow the section WorkOverdue in the runbook
            runbook_url: ${RUNBOOK_URL}#workoverdue
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        - alert: DeadLetters
          expr: max by (namespace, app, flyt) (hendelsesflyt_dead_letters) > 0
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: '{{ $labels.flyt }} has parked messages that it could not handle. Dead letters: {{ $value | printf "%.0f" }}'
            action: Follow the section DeadLetters in the runbook
            runbook_url: ${RUNBOOK_URL}#deadletters
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        - alert: StillPaused
          expr: |
            max by (namespace, app, flyt) (hendelsesflyt_unfinished)
              and max by (namespace, app, flyt) (hendelsesflyt_paused) == 1
          for: 4h
          labels: { severity: warning }
          annotations:
            summary: '{{ $labels.flyt }} has been paused for four hours. Unfinished: {{ $value | printf "%.0f" }}'
            action: Follow the section StillPaused in the runbook
            runbook_url: ${RUNBOOK_URL}#stillpaused
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        - alert: SweepFailing
          expr: time() - max by (namespace, app, flyt) (hendelsesflyt_sweep_last_success_timestamp_seconds) > 1800
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: '{{ $labels.flyt }} does not replace lost workflows. Time since the last whole sweep: {{ $value | humanizeDuration }}'
            action: Follow the section SweepFailing in the runbook
            runbook_url: ${RUNBOOK_URL}#sweepfailing
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        - alert: ScheduleFailing
          expr: time() - max by (namespace, app, flyt, schedule) (hendelsesflyt_schedule_last_success_timestamp_seconds) > 50 * 3600
          for: 1h
          labels: { severity: warning }
          annotations:
            summary: '{{ $labels.flyt }} does not finish the Schedule {{ $labels.schedule }}. Time since its last whole run: {{ $value | humanizeDuration }}'
            action: Follow the section ScheduleFailing in the runbook
            runbook_url: ${RUNBOOK_URL}#schedulefailing
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        - alert: DatabaseWentBack
          expr: time() - max by (namespace, app, flyt) (hendelsesflyt_rewound_timestamp_seconds > 0) < 3600
          labels: { severity: warning }
          annotations:
            summary: '{{ $labels.flyt }} found its database behind Kafka, and is paused until drift continues it. Time since then: {{ $value | humanizeDuration }}'
            action: Follow the section DatabaseWentBack in the runbook
            runbook_url: ${RUNBOOK_URL}#databasewentback
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        - alert: NothingReceived
          expr: max by (namespace, app, flyt) (hendelsesflyt_quiet_working_days{direction="in"}) > 0
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: '{{ $labels.flyt }} receives nothing. Whole working days without a message: {{ $value | printf "%.0f" }}'
            action: Follow the section NothingReceived in the runbook
            runbook_url: ${RUNBOOK_URL}#nothingreceived
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        - alert: NothingSent
          expr: |
            max by (namespace, app, flyt) (hendelsesflyt_quiet_working_days{direction="out"}) > 0
              unless max by (namespace, app, flyt) (hendelsesflyt_paused) == 1
              unless max by (namespace, app, flyt) (hendelsesflyt_shadow) == 1
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: '{{ $labels.flyt }} sends nothing. Whole working days without sending: {{ $value | printf "%.0f" }}'
            action: Follow the section NothingSent in the runbook
            runbook_url: ${RUNBOOK_URL}#nothingsent
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        - alert: NeverInPdl
          expr: |
            sum by (namespace, app, type) (increase(hendelsesflyt_utfall_total{utfall="IKKE_I_PDL"}[3d])) > 1.5
              and sum by (namespace, app, type) (increase(hendelsesflyt_utfall_total{utfall="IKKE_I_PDL"}[3d]))
                > sum by (namespace, app, type) (increase(hendelsesflyt_utfall_total{utfall=~"SENDT|VILLE_SENDT|INGEN_SAK"}[3d]))
          labels: { severity: warning }
          annotations:
            summary: 'abonnent ends most events of the type {{ $labels.type }} without PDL ever showing them. In the last three days: {{ $value | printf "%.0f" }}'
            action: Follow the section NeverInPdl in the runbook
            runbook_url: ${RUNBOOK_URL}#neverinpdl
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        - alert: DuplicateJfr
          expr: max by (namespace, app, flyt) (hendelsesflyt_duplicate_jfr) > 0
          for: 1h
          labels: { severity: warning }
          annotations:
            summary: '{{ $labels.flyt }} has found more than one open JFR for the same journalpost. Journalposter: {{ $value | printf "%.0f" }}'
            action: Follow the section DuplicateJfr in the runbook
            runbook_url: ${RUNBOOK_URL}#duplicatejfr
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        - alert: PostsWithoutJfr
          expr: |
            max by (namespace, app, flyt) (hendelsesflyt_without_jfr) > 0
              unless max by (namespace, app, flyt) (hendelsesflyt_paused) == 1
              unless max by (namespace, app, flyt) (hendelsesflyt_shadow) == 1
          for: 1h
          labels: { severity: critical }
          annotations:
            summary: '{{ $labels.flyt }} has left mottatte journalposter without an open JFR for an hour. Journalposter: {{ $value | printf "%.0f" }}'
            action: Follow the section PostsWithoutJfr in the runbook
            runbook_url: ${RUNBOOK_URL}#postswithoutjfr
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

        - alert: BidragRefusing
          expr: |
            sum by (namespace, app, service) (increase(hendelsesflyt_bidrag_answers_total{result="refused"}[1h])) > 4.5
              and sum by (namespace, app, service) (increase(hendelsesflyt_bidrag_answers_total{result="refused"}[1h]))
                > sum by (namespace, app, service) (increase(hendelsesflyt_bidrag_answers_total{result="found"}[1h]))
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: 'arbeidsflyt gets 404 or 403 for most look-ups in {{ $labels.service }}. Refused in the last hour: {{ $value | printf "%.0f" }}'
            action: Follow the section BidragRefusing in the runbook
            runbook_url: ${RUNBOOK_URL}#bidragrefusing
            dashboard_url: ${DASHBOARD_URL}?var-app={{ $labels.app }}

# `nais apply` merges abonnent.<environment>.yaml over this. Lists are appended, so no item may be in both.
apiVersion: nais.io/v1alpha1
kind: Application
metadata:
  name: hendelsesflyt-abonnent
  namespace: teamforeldrepenger
  labels:
    team: teamforeldrepenger
spec:
  port: 8080
  replicas:
    min: 2
    max: 2
  # Stops the old replicas before the new ones start. Use RollingUpdate only if the changelog does not ask for that stop.
  strategy:
    type: Recreate
  resources:
    requests:
      cpu: 200m
      memory: 768Mi
    limits:
      memory: 768Mi
  # NAIS pauses before it sends SIGTERM, and the service then takes up to 27 seconds.
  terminationGracePeriodSeconds: 40
  liveness:
    path: /internal/health/isAlive
    initialDelay: 20
    periodSeconds: 10
    failureThreshold: 6
    timeout: 5
  readiness:
    path: /internal/health/isReady
    periodSeconds: 5
    timeout: 5
  prometheus:
    enabled: true
    path: /internal/metrics
  # Turns traces on. `sdk` only sets the OTEL_ variables, while NAIS's agent for `nodejs` would record URLs and Kafka
  # keys, which can name a person.
  observability:
    autoInstrumentation:
      enabled: true
      runtime: sdk
  azure:
    application:
      enabled: true
    # Logs the browser in at /drift and /swagger, and adds the user's token to its requests.
    sidecar:
      enabled: true
      autoLogin: true
      # The API checks every token itself, and its other callers have no session.
      autoLoginIgnorePaths: ['/api/**', '/internal/**', '/openapi.json']
  accessPolicy:
    outbound:
      rules:
        - application: populasjonstilgangskontroll
          namespace: tilgangsmaskin
  envFrom:
    # IDENT_HASH_KEY, and Temporal's API key or client certificate.
    - secret: hendelsesflyt-abonnent
  env:
    - name: FLOWS
      value: abonnent
    - name: KAFKA_START
      value: latest
    - name: TILGANGSMASKIN_URL
      value: http://populasjonstilgangskontroll.tilgangsmaskin
    - name: AUDIT_ADDRESS
      value: audit.nais:6514
    - name: AUDIT_VENDOR
      value: Foreldrepenger

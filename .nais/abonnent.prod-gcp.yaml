# Only the team knows the values that are yet to be filled in. See docs/deploy.md.
spec:
  ingresses:
    - https://hendelsesflyt-abonnent.intern.nav.no
  kafka:
    pool: nav-prod
  gcp:
    sqlInstances:
      - type: POSTGRES_17
        tier: db-custom-1-3840
        diskAutoresize: true
        pointInTimeRecovery: true
        databases:
          - name: abonnent
            envVarPrefix: DB
  azure:
    application:
      claims:
        groups:
          - id: 0d226374-4748-4367-a38a-062dcad70034 # 0000-GA-fpsak-drift
  accessPolicy:
    inbound:
      rules:
        # An application named here may use the whole drift API, also without a user.
        - application: FILL_IN
          permissions:
            # fp-swagger asks for this scope.
            scopes: [swagger]
    outbound:
      external:
        - host: pdl-api.prod-fss-pub.nais.io
        - host: fpsak-api.prod-fss-pub.nais.io
        - host: FILL_IN # Temporal's
          ports:
            - port: 7233
  env:
    # A shadow decides beside the old application, and writes nothing. See docs/cut-over.md.
    - name: SHADOW
      value: 'true'
    # When SHADOW is turned off, nothing goes out until an operator continues the flow.
    - name: START_PAUSED
      value: 'true'
    - name: TEMPORAL_ADDRESS
      value: FILL_IN:7233
    - name: TEMPORAL_NAMESPACE
      value: FILL_IN
    - name: TEMPORAL_UI_URL
      value: FILL_IN
    - name: DRIFT_GROUP_ID
      value: 0d226374-4748-4367-a38a-062dcad70034
    - name: TILGANGSMASKIN_SCOPE
      value: api://prod-gcp.tilgangsmaskin.populasjonstilgangskontroll/.default
    # A death that was registered by mistake gets a day in which to be annulled.
    - name: FORSINKELSE
      value: PT24H
    - name: PDL_URL
      value: https://pdl-api.prod-fss-pub.nais.io/graphql
    - name: PDL_SCOPE
      value: api://prod-fss.pdl.pdl-api/.default
    - name: FPSAK_URL
      value: https://fpsak-api.prod-fss-pub.nais.io/fpsak
    - name: FPSAK_SCOPE
      value: api://prod-fss.teamforeldrepenger.fpsak/.default

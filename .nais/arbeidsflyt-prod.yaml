app: hendelsesflyt-arbeidsflyt
namespace: bidrag
environment: prod
domain: intern.nav.no
databaseTier: db-custom-1-3840
# It decides beside the old application, and writes nothing. See docs/cut-over.md.
shadow: 'true'
# Once it is no shadow, nothing goes out until drift has called fortsett.
startPaused: 'true'
kafkaStart: latest
bidragPerson: bidrag-person

# Only the team knows these. See docs/deploy.md.
driftGroupId: FILL_IN
driftClient: FILL_IN
temporalHost: FILL_IN
temporalNamespace: FILL_IN
temporalUiUrl: FILL_IN

app: hendelsesflyt-arbeidsflyt
namespace: bidrag
environment: dev
domain: intern.dev.nav.no
# The smallest tier has too few connections for a rolling deploy.
databaseTier: db-g1-small
shadow: 'false'
startPaused: 'false'
kafkaStart: latest
bidragPerson: bidrag-person-q2

# Only the team knows these. See docs/deploy.md.
driftGroupId: FILL_IN
driftClient: FILL_IN
temporalHost: FILL_IN
temporalNamespace: FILL_IN
temporalUiUrl: FILL_IN

app: hendelsesflyt-abonnent
namespace: teamforeldrepenger
environment: prod
domain: intern.nav.no
databaseTier: db-custom-1-3840
# It decides beside the old application, and writes nothing. See docs/cut-over.md.
shadow: 'true'
# Once it is no shadow, nothing goes out until drift has called fortsett.
startPaused: 'true'
kafkaStart: latest
# A death that was registered by mistake gets a day in which to be annulled.
forsinkelse: PT24H
# 0000-GA-fpsak-drift
driftGroupId: 0d226374-4748-4367-a38a-062dcad70034

# Only the team knows these. See docs/deploy.md.
driftClient: FILL_IN
temporalHost: FILL_IN
temporalNamespace: FILL_IN
temporalUiUrl: FILL_IN

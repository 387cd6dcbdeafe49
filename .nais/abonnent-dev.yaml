app: hendelsesflyt-abonnent
namespace: teamforeldrepenger
environment: dev
domain: intern.dev.nav.no
# The smallest tier has too few connections for a rolling deploy.
databaseTier: db-g1-small
shadow: 'false'
startPaused: 'false'
kafkaStart: latest
forsinkelse: PT1H
# 0000-GA-fpsak-drift
driftGroupId: f1b82579-c5b5-4617-9673-8ace5ff67f63

# Only the team knows these. See docs/deploy.md.
driftClient: FILL_IN
temporalHost: FILL_IN
temporalNamespace: FILL_IN
temporalUiUrl: FILL_IN

# CI calls this once for each flow, for each commit on main that passes. docs/deploy.md explains the steps.
name: Deploy

on:
  workflow_call:
    inputs:
      flow: { type: string, required: true }
      team: { type: string, required: true }

permissions:
  actions: read
  contents: read
  id-token: write

env:
  FLOW: ${{ inputs.flow }}
  TEAM: ${{ inputs.team }}
  # Every alert links to these two addresses.
  RUNBOOK_URL: ${{ github.server_url }}/${{ github.repository }}/blob/main/docs/runbook.md
  DASHBOARD_URL: https://grafana.nav.cloud.nais.io/d/hendelsesflyt

jobs:
  dev:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    concurrency: ${{ inputs.flow }}-dev
    outputs:
      image-for-prod: ${{ steps.prod.outputs.image }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
          # The commit that dev runs can be far back.
          fetch-depth: 0
      - uses: actions/setup-node@249970729cb0ef3589644e2896645e5dc5ba9c38 # v6.5.0
        with:
          node-version: 24
      - uses: nais/setup@688b8fc05d8b3cbe5b9d17d579efc8db302cf274 # v1.0.0-next.7
      - run: npm ci --ignore-scripts --no-audit

      - name: See whether anything that the flow runs has changed
        id: dev
        run: node .github/scripts/deploy.mjs plan-dev

      - if: steps.dev.outputs.build
        id: build
        uses: nais/docker-build-push@078e460885ed0424b60d45ce9220b4be1748be9d # v0
        with:
          team: ${{ inputs.team }}

      - name: Deploy, and see that the new image runs
        if: steps.dev.outputs.build
        env:
          IMAGE: ${{ steps.build.outputs.image }}
        run: node .github/scripts/deploy.mjs roll-out dev-gcp "$IMAGE"

      - name: See whether production runs the same image
        if: steps.dev.outputs.build || steps.dev.outputs.image
        id: prod
        env:
          IMAGE: ${{ steps.build.outputs.image || steps.dev.outputs.image }}
        run: node .github/scripts/deploy.mjs plan-prod "$IMAGE"

  prod:
    needs: dev
    if: needs.dev.outputs.image-for-prod
    # The job waits until one of the environment's required reviewers approves it.
    environment: ${{ inputs.flow }}-prod
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    concurrency: ${{ inputs.flow }}-prod
    steps:
      # GitHub makes an environment that nobody has set up, and lets the job through without asking anyone.
      - name: See that this job needed an approval
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          rules=$(gh api "repos/$GITHUB_REPOSITORY/environments/$FLOW-prod" --jq '.protection_rules[].type')
          if ! grep -qx required_reviewers <<< "$rules"; then
            echo "::error::The GitHub environment $FLOW-prod has no required reviewers. See docs/deploy.md"
            exit 1
          fi

      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
          # The deploy looks up whether production already runs a later commit.
          fetch-depth: 0
      - uses: actions/setup-node@249970729cb0ef3589644e2896645e5dc5ba9c38 # v6.5.0
        with:
          node-version: 24
      - uses: nais/setup@688b8fc05d8b3cbe5b9d17d579efc8db302cf274 # v1.0.0-next.7

      - name: Deploy, and see that the new image runs
        env:
          IMAGE: ${{ needs.dev.outputs.image-for-prod }}
        run: node .github/scripts/deploy.mjs roll-out prod-gcp "$IMAGE"

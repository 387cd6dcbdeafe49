name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-node@249970729cb0ef3589644e2896645e5dc5ba9c38 # v6.5.0
        with:
          # As in the Dockerfile.
          node-version: 24
          cache: npm
      # For the tests on Apache Kafka. Maven comes with the runner.
      - uses: actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0
        with:
          distribution: temurin
          java-version: 17
      # The tests install PostgreSQL, Temporal and kcat with micromamba.
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
      # The script installs the other programs that the tests need.
      - run: .ci/run

  deploy:
    if: github.event_name == 'push'
    needs: test
    permissions:
      actions: read
      contents: read
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        include:
          - { flow: abonnent, team: teamforeldrepenger }
          - { flow: arbeidsflyt, team: bidrag }
    uses: ./.github/workflows/deploy.yml
    with:
      flow: ${{ matrix.flow }}
      team: ${{ matrix.team }}

  # A job of its own, so that a new advisory does not hide what the tests say.
  audit:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-node@249970729cb0ef3589644e2896645e5dc5ba9c38 # v6.5.0
        with:
          node-version: 24
      - run: npm audit --omit=dev

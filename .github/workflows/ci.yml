name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # As root on Debian, the tests install Chromium and Firefox ESR themselves.
    container:
      image: node:20-bookworm
      options: --init --shm-size=2g
    timeout-minutes: 45
    env:
      KEPTLOG_CACHE: /opt/keptlog
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/cache@v4
        with:
          path: /opt/keptlog
          key: keptlog-${{ runner.arch }}-${{ hashFiles('test/rig/install-memory-server.ts') }}
      - run: .ci/run

  companion:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm run test:companion

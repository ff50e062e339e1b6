name: Build

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npx playwright install --with-deps chromium
      - name: Install and allow the sandbox
        run: |
          sudo apt-get install -y bubblewrap socat openssh-server
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm test

  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npx vitest run processes workspace policy sandbox

  desktop:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, display: xvfb-run -a }
          - { os: macos-latest, display: '' }
          - { os: windows-latest, display: '' }
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - if: github.ref_type == 'tag'
        run: npm run registry
      - name: Package, and sign a release if the secrets exist
        env:
          CSC_LINK: ${{ github.ref_type == 'tag' && secrets[format('{0}_CERTIFICATE', runner.os)] || '' }}
          CSC_KEY_PASSWORD: ${{ secrets[format('{0}_CERTIFICATE_PASSWORD', runner.os)] }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ secrets.APPLE_APP_SPECIFIC_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          # A pull request is otherwise not even signed ad hoc.
          CSC_FOR_PULL_REQUEST: true
        run: |
          options=(--publish never)
          if [ -z "$CSC_LINK" ]; then
            # electron-builder takes an empty CSC_LINK for a path.
            unset CSC_LINK CSC_KEY_PASSWORD APPLE_ID APPLE_APP_SPECIFIC_PASSWORD APPLE_TEAM_ID
            options+=(-c.mac.identity=-)
          fi
          if [ "$RUNNER_OS" = Linux ]; then
            options+=("-c.extraMetadata.homepage=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY")
            options+=("-c.deb.maintainer=$GITHUB_REPOSITORY_OWNER <$GITHUB_REPOSITORY_OWNER@users.noreply.github.com>")
            options+=(--linux AppImage tar.gz deb)
          fi
          npm run dist -- "${options[@]}"
      - name: Install and allow the sandbox
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap socat openssh-server
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ${{ matrix.display }} npm run test:desktop
      - run: ${{ matrix.display }} npm run test:packaged
      - uses: actions/upload-artifact@v4
        with:
          name: weft-${{ matrix.os }}
          path: |
            release/*.dmg
            release/*.zip
            release/*.exe
            release/*.AppImage
            release/*.tar.gz
            release/*.deb

  release:
    if: github.ref_type == 'tag'
    needs: [test, systems, desktop]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: test "$GITHUB_REF_NAME" = "v$(node --print 'require("./package.json").version')"
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - run: npm ci && npm run registry && npm pack --pack-destination release
      - run: gh release create "$GITHUB_REF_NAME" release/* --verify-tag --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}

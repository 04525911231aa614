# Pushing a tag such as v0.1.0 builds everything and leaves a draft release, for a person to publish.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

env:
  NODE: '26'

jobs:
  # A snapshot fits only the platform that made it, so nothing is cross-built.
  executable:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          # From 25 on, Node for Linux needs libatomic, which a plain Debian or Ubuntu lacks.
          node-version: ${{ runner.os == 'Linux' && '24' || env.NODE }}
      - run: npm ci --ignore-scripts --no-audit --no-fund
      - run: npm run release
      - name: Start it on a bare system
        if: runner.os == 'Linux'
        run: docker run --rm --volume "$PWD/dist/executable:/loam:ro" debian:12-slim /loam/loam version
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.os }}
          path: dist/release
          if-no-files-found: error

  alpine:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: docker build --build-arg NODE --tag loam . && docker run --rm loam version
      - run: docker build --build-arg NODE --target archives --output dist/release .
      - uses: actions/upload-artifact@v4
        with:
          name: release-alpine-${{ matrix.os }}
          path: dist/release
          if-no-files-found: error

  draft:
    needs: [executable, alpine]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ env.NODE }}
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
          path: assets
      - run: npm ci --ignore-scripts --no-audit --no-fund && npm pack --pack-destination assets
      - name: Write the checksums, and make the draft
        working-directory: assets
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          version=$(jq -r .version ../package.json)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but package.json says $version."
            exit 1
          fi
          sha256sum -- *.zip *.cdx.json *.tgz >"loam_${version}_SHA256SUMS"
          gh release create "v$version" --repo "$GITHUB_REPOSITORY" --draft --title "loam $version" \
            --notes "CHANGELOG.md lists what has changed, and docs/install.md how to install it." ./*

# Builds the installers, tests each on its own system, and for a tag drafts a release. docs/developing/installers.md has the secrets.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      SIGNS: ${{ secrets.WINDOWS_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install the tools
        run: |
          sudo apt-get update -q
          sudo apt-get install -qy --no-install-recommends nsis zip unzip binutils osslsigncode libegl1 libgl1 libxkbcommon0
      - name: Check that the tag is the program's version
        if: github.ref_type == 'tag'
        run: test "$(uv run plainfit --version)" = "Plainfit ${GITHUB_REF_NAME#v}"
      - name: Get ready to sign for Windows
        if: env.SIGNS == 'true'
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_PASSWORD }}
        run: |
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/windows.p12"
          printf %s "$PASSWORD" >"$RUNNER_TEMP/password"
          echo "WINDOWS_CERTIFICATE=$RUNNER_TEMP/windows.p12" >>"$GITHUB_ENV"
          echo "WINDOWS_PASSWORD_FILE=$RUNNER_TEMP/password" >>"$GITHUB_ENV"
      - name: Build
        env:
          WINDOWS_TIMESTAMP_URL: ${{ vars.WINDOWS_TIMESTAMP_URL }}
        run: uv run packaging/build.py
      - uses: actions/upload-artifact@v4
        with:
          name: installers
          path: dist
          compression-level: 0

  linux:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: installers, path: dist }
      - name: Test on Ubuntu
        run: |
          sudo apt-get update -q
          sudo apt-get install -qy xvfb xauth debootstrap debian-archive-keyring ./dist/plainfit_*_amd64.deb
          xvfb-run -a /opt/plainfit/python/bin/python3.12 -I -B packaging/smoke.py /usr/bin/plainfit tests/projects/format-1-every-analysis.plainfit
      - name: Test in a minimal Debian
        run: sudo packaging/linux/test

  windows:
    needs: build
    runs-on: windows-2022
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: installers, path: dist }
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - name: Install, install again, test and uninstall
        run: python packaging/windows/check.py dist/*-setup.exe dist/*-setup.exe

  macos:
    needs: build
    runs-on: macos-15
    timeout-minutes: 60
    env:
      SIGNS: ${{ secrets.APPLE_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: installers, path: dist }
      - name: Unpack
        run: ditto -x -k dist/*-macos-arm64.zip build
      - name: Get ready to sign
        if: env.SIGNS == 'true'
        env:
          CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE }}
          PASSWORD: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
        run: |
          keychain=$RUNNER_TEMP/signing.keychain-db
          key=$(uuidgen)
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/apple.p12"
          security create-keychain -p "$key" "$keychain"
          security set-keychain-settings -t 3600 "$keychain"
          security unlock-keychain -p "$key" "$keychain"
          security import "$RUNNER_TEMP/apple.p12" -P "$PASSWORD" -T /usr/bin/codesign -k "$keychain"
          security set-key-partition-list -S apple-tool:,apple: -k "$key" "$keychain" >/dev/null
          security list-keychains -d user -s "$keychain"
          echo "APPLE_IDENTITY=Developer ID Application" >>"$GITHUB_ENV"
      - name: Sign, or without a certificate only seal
        run: packaging/macos/sign build/Plainfit.app
      - name: Notarise
        if: env.SIGNS == 'true'
        env:
          APPLE_ID: ${{ secrets.APPLE_ID }}
          TEAM: ${{ secrets.APPLE_TEAM_ID }}
          PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          ditto -c -k --keepParent build/Plainfit.app build/notarise.zip
          xcrun notarytool submit build/notarise.zip --apple-id "$APPLE_ID" --team-id "$TEAM" --password "$PASSWORD" --wait
          xcrun stapler staple build/Plainfit.app
      - name: Pack it again, and test what users will unpack
        run: |
          archive=$(echo dist/*-macos-arm64.zip)
          ditto -c -k --keepParent build/Plainfit.app "$archive"
          ditto -x -k "$archive" "$HOME/Mes applications é"
          app="$HOME/Mes applications é/Plainfit.app"
          "$app/Contents/Resources/python/bin/python3.12" -I -B packaging/smoke.py "$app/Contents/MacOS/Plainfit" tests/projects/format-1-every-analysis.plainfit
          codesign --verify --strict "$app"
      - uses: actions/upload-artifact@v4
        with:
          name: sealed-for-macos
          path: dist/*-macos-arm64.zip
          compression-level: 0

  release:
    if: github.ref_type == 'tag'
    needs: [linux, windows, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { name: installers }
      - uses: actions/download-artifact@v4
        with: { name: sealed-for-macos }
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum [Pp]lainfit* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" ./* --repo "$GITHUB_REPOSITORY" --draft --title "Plainfit ${GITHUB_REF_NAME#v}" --generate-notes

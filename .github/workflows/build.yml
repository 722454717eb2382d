# Builds, tests and packages on all three systems. A tag that starts with v also drafts a release of the packages.
name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  QT_VERSION: 6.9.3
  VCPKG_VERSION: 2025.10.17
  VCPKG_ROOT: ${{ github.workspace }}/.cache/vcpkg
  VCPKG_BINARY_SOURCES: clear;files,${{ github.workspace }}/.cache/vcpkg-binaries,readwrite

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 240
    defaults:
      run:
        shell: bash
    steps:
      - name: Install what the checkout and the actions need
        run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates curl file git zstd
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: ~/.cache
          key: linux-${{ github.sha }}
          restore-keys: linux-
      - name: Install the CUDA compiler
        run: |
          curl --fail --location --output /tmp/keyring.deb \
            https://developer.download.nvidia.com/compute/cuda/repos/debian12/x86_64/cuda-keyring_1.1-1_all.deb
          dpkg --install /tmp/keyring.deb
          apt-get update
          apt-get install --yes --no-install-recommends cuda-nvcc-13-0 cuda-cudart-dev-13-0
          echo /usr/local/cuda-13.0/bin >>"$GITHUB_PATH"
      - name: Build, test and lint
        run: |
          git config --global --add safe.directory "$PWD"
          .ci/run
      - name: Try the Windows and macOS parts as far as Linux can
        run: |
          ./dev windows
          packaging/macos/check
      - name: Package
        run: ./dev package
      - name: Make the AppImage
        env:
          APPIMAGETOOL: /tmp/appimagetool
        run: |
          curl --fail --location --output "$APPIMAGETOOL" \
            https://github.com/AppImage/appimagetool/releases/download/1.9.0/appimagetool-x86_64.AppImage
          chmod +x "$APPIMAGETOOL"
          packaging/linux/appimage dist/tensorloupe-*.tar.xz dist
          images=(dist/*.AppImage)
          "${images[0]}" --appimage-extract-and-run --version
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: dist/
          if-no-files-found: error

  windows:
    runs-on: windows-2022
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: microsoft/vcpkg
          ref: ${{ env.VCPKG_VERSION }}
          path: .cache/vcpkg
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: .cache/vcpkg-binaries
          key: windows-${{ env.VCPKG_VERSION }}-${{ hashFiles('vcpkg.json', 'packaging/vcpkg/*') }}
      - uses: ilammy/msvc-dev-cmd@v1
      - uses: jurplel/install-qt-action@v4
        with:
          version: ${{ env.QT_VERSION }}
          arch: win64_msvc2022_64
          modules: qtcharts
          cache: true
      - uses: Jimver/cuda-toolkit@v0.2.24
        with:
          cuda: 12.8.1
          method: network
          sub-packages: '["nvcc", "cudart", "thrust", "documentation"]'
      - name: Configure
        run: |
          # Visual Studio's environment names a vcpkg of its own.
          $env:VCPKG_ROOT = "$env:GITHUB_WORKSPACE/.cache/vcpkg"
          cmake --preset windows
      - run: cmake --build --preset windows
      - run: ctest --preset windows --parallel 4
      - run: cpack --config build/CPackConfig.cmake -B dist
      - name: Install, use and uninstall
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          $folder = "$env:RUNNER_TEMP\installed"
          $setup = Start-Process (Get-Item dist/*.exe) "/S", "/D=$folder" -Wait -PassThru
          if ($setup.ExitCode -ne 0) { throw "the installer ended with $($setup.ExitCode)" }
          # Without Qt and the compiler on the PATH, a library that the package lacks is missed.
          $env:PATH = "$env:SystemRoot\System32"
          Remove-Item Env:QT_PLUGIN_PATH -ErrorAction Ignore
          & "$folder\bin\tensorloupe.exe" stats "tests/data/codecs/filters.h5"
          & "$folder\bin\tensorloupe.exe" "tests/data/codecs/filters.h5" --screenshot "$env:RUNNER_TEMP\window.png"
          Start-Process "$folder\Uninstall.exe" "/S" -Wait
          if (Test-Path "$folder\bin") { throw "uninstalling left files behind" }
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: |
            dist/*.exe
            dist/*.zip
          if-no-files-found: error

  macos:
    runs-on: macos-26
    timeout-minutes: 240
    env:
      # Only a release is signed. Without an identity, the bundle is signed ad hoc.
      LOUPE_SIGN_IDENTITY: ${{ github.ref_type == 'tag' && vars.MACOS_SIGN_IDENTITY || '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: microsoft/vcpkg
          ref: ${{ env.VCPKG_VERSION }}
          path: .cache/vcpkg
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: .cache/vcpkg-binaries
          key: macos-${{ env.VCPKG_VERSION }}-${{ hashFiles('vcpkg.json', 'packaging/vcpkg/*') }}
      - uses: jurplel/install-qt-action@v4
        with:
          version: ${{ env.QT_VERSION }}
          modules: qtcharts
          cache: true
      - run: cmake --preset macos
      - run: cmake --build --preset macos
      - run: ctest --preset macos --parallel 3
      - name: Import the signing certificate
        if: env.LOUPE_SIGN_IDENTITY != ''
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          keychain=$RUNNER_TEMP/signing.keychain-db
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$PASSWORD" "$keychain"
          security set-keychain-settings -t 7200 "$keychain"
          security unlock-keychain -p "$PASSWORD" "$keychain"
          security import "$RUNNER_TEMP/certificate.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" "$keychain" >/dev/null
          security list-keychains -d user -s "$keychain"
      - run: cpack --config build/CPackConfig.cmake -B dist
      - name: Notarise
        if: env.LOUPE_SIGN_IDENTITY != ''
        env:
          LOUPE_APPLE_ID: ${{ secrets.APPLE_ID }}
          LOUPE_APPLE_TEAM: ${{ secrets.APPLE_TEAM }}
          LOUPE_APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
        run: packaging/macos/notarise dist/*.dmg
      - name: Use the image
        run: |
          hdiutil attach dist/*.dmg -readonly -nobrowse -mountpoint "$RUNNER_TEMP/image"
          program=$RUNNER_TEMP/image/Tensorloupe.app/Contents/MacOS/tensorloupe
          unset QT_PLUGIN_PATH
          "$program" stats tests/data/codecs/filters.h5
          "$program" tests/data/codecs/filters.h5 --screenshot "$RUNNER_TEMP/window.png"
          hdiutil detach "$RUNNER_TEMP/image"
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: dist/*.dmg
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [linux, windows, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- * >"$RUNNER_TEMP/SHA256SUMS"
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes \
            --notes "Read THIRD_PARTY_NOTICES.md before publishing: the Linux and Windows packages hold both Qt Charts (GPL-3.0) and the CUDA runtime." \
            ./* "$RUNNER_TEMP/SHA256SUMS"

# Tests every change, and builds the archives, the client packages and the image. A tag such as v0.1.0 publishes them.
name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

env:
  # The workspace's `rust-version`, so that a new lint cannot fail an unrelated change.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: mamba-org/setup-micromamba@v2
      - uses: taiki-e/install-action@nextest
      - run: .ci/run

  archive:
    strategy:
      fail-fast: false
      matrix:
        # A binary may need a glibc as new as the one that it was built on. This is the oldest Debian with nats-server,
        # which the profile-guided build plays on.
        include:
          - { runner: ubuntu-24.04, container: "rust:1.95.0-bookworm" }
          - { runner: ubuntu-24.04-arm, container: "rust:1.95.0-bookworm" }
          - { runner: macos-15, container: "" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/archive
      - uses: actions/upload-artifact@v4
        with:
          name: marchland-${{ matrix.runner }}
          path: target/archives/*
          if-no-files-found: error

  client-library:
    strategy:
      fail-fast: false
      matrix:
        # Each is named as .NET names its platform.
        include:
          - { platform: linux-x64, runner: ubuntu-22.04, files: libmarchland_c.so }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm, files: libmarchland_c.so }
          - { platform: osx-arm64, runner: macos-15, files: libmarchland_c.dylib }
          - { platform: osx-x64, runner: macos-15-intel, files: libmarchland_c.dylib }
          # With the C runtime linked in, players need not install it.
          - { platform: win-x64, runner: windows-2022, files: marchland_c.dll marchland_c.dll.lib, flags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      PLATFORM: ${{ matrix.platform }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --release --locked -p marchland-c
      - name: Gather it with its header
        run: |
          mkdir -p "libraries/$PLATFORM"
          cp clients/c/include/marchland.h LICENSE-* "libraries/$PLATFORM"
          cd target/release
          cp ${{ matrix.files }} "../../libraries/$PLATFORM"
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.platform }}
          path: libraries
          if-no-files-found: error

  client-packages:
    needs: client-library
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/download-artifact@v5
        with:
          pattern: library-*
          merge-multiple: true
          path: libraries
      - run: scripts/pack-csharp libraries
      - run: tar -czf target/archives/marchland-c.tar.gz -C libraries .
      - uses: actions/upload-artifact@v4
        with:
          name: client-packages
          path: target/archives/*
          if-no-files-found: error

  image:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: docker build --build-arg TUNED=1 --tag marchland .
      - name: Play on it
        run: |
          docker run --detach --name world marchland
          timeout 60 sh -c 'until docker exec world marchland health; do sleep 1; done'
          docker exec world marchland bots --count 10 --duration 10s
      - run: scripts/smoke-compose
      - run: docker save marchland | gzip >image.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: image
          path: image.tar.gz

  publish:
    if: github.ref_type == 'tag'
    needs: [test, archive, client-packages, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Check that the tag is the version
        run: ls "marchland-${GITHUB_REF_NAME#v}"-*.tar.gz
      - name: Push the image
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}
          docker load --input image.tar.gz
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker tag marchland "$image"
          docker push "$image"
      - run: >-
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes
          marchland-* Marchland.Client.*.nupkg com.marchland.client-*.tgz

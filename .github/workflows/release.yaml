# A tag such as v1.2.3 gives a draft release. The charts and the image are pushed only if the repository has the
# variable REGISTRY. See docs/releasing.md.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

# Two runs could both find a version missing from the registry.
concurrency: release-${{ github.ref }}

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  release:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          cache: false
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none

      - name: Log in to the registry
        if: vars.REGISTRY != ''
        env:
          LAB_TOOLS: ${{ runner.temp }}/tools
          USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          internal/lab/tools.sh helm
          address=${REGISTRY#*://}
          helm=("$LAB_TOOLS"/kubernetes-helm-3.*/bin/helm)
          printenv PASSWORD | "${helm[0]}" registry login "${address%%/*}" --username "$USERNAME" --password-stdin

      - name: Build, and push if there is a registry
        run: make release VERSION="${GITHUB_REF_NAME#v}" REGISTRY="$REGISTRY"

      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes

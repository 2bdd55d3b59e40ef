# A tag such as v1.2.3 publishes the wheel, the image and the chart.
#
# Repository variable:  REGISTRY, where the image and the chart go, such as registry.example.com/platform
# Repository secrets:   REGISTRY_USERNAME and REGISTRY_PASSWORD
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  release:
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v4
        with:
          # The upgrade test runs past releases from the history.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: azure/setup-helm@v4
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3

      - name: Check the settings and the tag
        run: |
          : "${REGISTRY:?set the repository variable REGISTRY}"
          make install
          version=$(.venv/bin/python -c 'from sparkwright_sidecar import __version__; print(__version__)')
          if [ "v$version" != "$GITHUB_REF_NAME" ]; then
            echo "the tag is $GITHUB_REF_NAME, but the source says $version" >&2
            exit 1
          fi
          echo "VERSION=$version" >>"$GITHUB_ENV"

      - run: make lint test slow release-check

      - name: Build the wheel and the chart
        run: |
          .venv/bin/python -m build --outdir dist/release
          .venv/bin/sparkwright render --format helm --set "image.repository=$REGISTRY/sparkwright" -o dist/chart
          helm package dist/chart --destination dist/release

      - name: Publish the image and the chart
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          docker login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          helm registry login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          docker buildx build --file Containerfile --platform linux/amd64,linux/arm64 \
            --tag "$REGISTRY/sparkwright:$VERSION" --push .
          helm push "dist/release/sparkwright-$VERSION.tgz" "oci://$REGISTRY/charts"

      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/release/*

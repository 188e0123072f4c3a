name: CI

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
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    # The tests fetch ROCm from Debian's archive, so they need Debian's apt.
    container:
      image: debian:bookworm
      options: --init --shm-size=1g
    timeout-minutes: 60
    steps:
      # Without git, the checkout would be a plain folder, and several tests ask git which files are tracked.
      - name: Install git
        run: apt-get update --quiet && apt-get install --quiet --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Trust the checkout, which belongs to a user outside the container
        run: git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  distributions:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build the sdist
        run: pipx run build --sdist
      # Building from the sdist shows that it is complete. The list of Pythons is in pyproject.toml.
      - name: Build and test the wheels
        run: pipx run --spec 'cibuildwheel==4.*' cibuildwheel --output-dir dist dist/*.tar.gz
      - uses: actions/upload-artifact@v5
        with:
          name: distributions
          path: dist
          if-no-files-found: error

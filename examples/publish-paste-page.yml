# Publishes the paste page on GitHub Pages. Copy it to .github/workflows/ in a clone of clparse,
# and under Settings > Pages choose "GitHub Actions" as the source.
name: Publish the paste page

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: "22"
      - run: python web/build.py
      - uses: actions/upload-pages-artifact@v4
        with:
          path: web/dist

  # A job of its own, so that the packages which the build runs have no right to publish.
  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4

# Copy to .github/workflows/symcheck.yml. Set the repository variable SYMCHECK_URL to the address of
# symcheck's git repository, followed by @ and a tag or commit.
name: symcheck

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  mathematics:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # Proving runs the repository's Python, which has no need of the token.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install symcheck
        id: install
        env:
          SYMCHECK_URL: ${{ vars.SYMCHECK_URL }}
        run: pip install "git+${SYMCHECK_URL:?set this repository variable}"
      - name: Prove the derivations
        run: symcheck prove --format github
      - name: Check that output/ is up to date
        run: symcheck export --check
      - name: Check the documents
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: symcheck check . --format github

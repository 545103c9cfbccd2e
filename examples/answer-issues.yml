# Answers each new issue that shows a broken OpenCL set-up. Copy it to .github/workflows/.
# The issue's text goes from the event's file to clparse's stdin, and never through the shell.
name: Answer OpenCL reports

on:
  issues:
    types: [opened]

permissions:
  issues: write

jobs:
  answer:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install clparse
        # Set this repository variable to git+https://HOST/PATH/clparse@COMMIT.
        env:
          CLPARSE_URL: ${{ vars.CLPARSE_URL }}
        run: pip install "$CLPARSE_URL"
      - name: Diagnose and reply
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.issue.number }}
        run: |
          jq -r '.issue.body // ""' "$GITHUB_EVENT_PATH" > issue.txt
          status=0
          clparse check issue.txt --no-config --format markdown --output reply.md || status=$?
          # 0 is a working set-up, and 2 an issue about something else.
          if [ "$status" = 1 ] || [ "$status" = 3 ]; then
            gh issue comment "$NUMBER" --body-file reply.md
          fi

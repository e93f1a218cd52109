# Checks the task files of a pull request, and puts what it does to the board in
# the run's summary. Save it as .github/workflows/tasks.yml.
name: Tasks

on:
  pull_request: # with no filter by path, which would leave a required check pending on the others

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    env:
      BASE: origin/${{ github.base_ref }}
    steps:
      - name: Check out Baton
        uses: actions/checkout@v5
        with:
          # Put in the repository that has Baton's source. A variable would not do: forks get none.
          repository: OWNER/baton
          path: baton
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: baton/go.mod
          cache-dependency-path: baton/go.sum
      - name: Install Baton
        run: go -C baton install ./cmd/baton

      - name: Check out the pull request
        uses: actions/checkout@v5
        with:
          path: project
          fetch-depth: 0 # diff needs the commit at which the branch began
          persist-credentials: false
      - name: Summarise the changes
        run: baton -C project diff "$BASE" --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Check the files
        run: baton -C project check --base "$BASE"

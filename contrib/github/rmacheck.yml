# A gate on pull requests and a nightly job, for the repository of an MPI library.
# Copy it to .github/workflows/, and set the repository variable RMACHECK_REPOSITORY to the OWNER/NAME
# of rmacheck. docs/baselines.md explains it.
name: rmacheck

on:
  pull_request:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # Builds the library in the current directory and installs it in $PREFIX. This is for Open MPI;
  # for MPICH, write ./autogen.sh.
  BUILD_MPI: ./autogen.pl && ./configure --prefix="$PREFIX" CFLAGS='-O2 -g' && make -j4 install
  BUILD_SUITE: ../rmacheck/configure MPICC="$PREFIX/bin/mpicc" MPIEXEC="$PREFIX/bin/mpiexec" && make -j4
  PACKAGES: autoconf automake libtool flex gfortran valgrind libexpat1-dev libjansson-dev zlib1g-dev
  OPTIONS: --transport sm --transport tcp
  # Where "rmacheck accept" has written the failures that the library lives with, if there are any.
  EXPECTED: head/.github/rmacheck

jobs:
  pull-request:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {repository: "${{ vars.RMACHECK_REPOSITORY }}", path: rmacheck, persist-credentials: false}
      - uses: actions/checkout@v4
        with: {ref: "${{ github.event.pull_request.base.sha }}", path: base, submodules: recursive, persist-credentials: false}
      - uses: actions/checkout@v4
        with: {path: head, submodules: recursive, persist-credentials: false}
      - name: Install packages
        run: sudo apt-get update && xargs sudo apt-get install -y <<<"$PACKAGES"
      - name: Build
        run: |
          autoreconf -i rmacheck
          for side in base head; do
            export PREFIX=$PWD/$side-install
            (cd $side && eval "$BUILD_MPI")
            mkdir $side-suite
            (cd $side-suite && eval "$BUILD_SUITE")
          done
      - name: Run the base, whose own failures do not count
        run: |
          mkdir -p "$EXPECTED"
          read -ra options <<<"$OPTIONS"
          base-suite/harness/rmacheck run "${options[@]}" --expected "$EXPECTED" --out runs/base || [ $? = 1 ]
      - name: Run the pull request
        run: |
          read -ra options <<<"$OPTIONS"
          head-suite/harness/rmacheck run "${options[@]}" --expected "$EXPECTED" --out runs/head --baseline runs/base
      - uses: actions/upload-artifact@v4
        if: failure()
        with: {name: rmacheck, path: runs}

  nightly:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {repository: "${{ vars.RMACHECK_REPOSITORY }}", path: rmacheck, persist-credentials: false}
      - uses: actions/checkout@v4
        with: {path: head, submodules: recursive, persist-credentials: false}
      # The cache is saved only if the job succeeds.
      - uses: actions/cache@v4
        with:
          path: history/last-green
          key: rmacheck-${{ github.run_id }}
          restore-keys: rmacheck-
      - name: Install packages
        run: sudo apt-get update && xargs sudo apt-get install -y <<<"$PACKAGES"
      - name: Build
        run: |
          autoreconf -i rmacheck
          export PREFIX=$PWD/head-install
          (cd head && eval "$BUILD_MPI")
          mkdir head-suite
          (cd head-suite && eval "$BUILD_SUITE")
      - name: Run against the last green night
        run: |
          mkdir -p "$EXPECTED"
          read -ra options <<<"$OPTIONS"
          rmacheck/contrib/nightly head-suite/harness/rmacheck history "${options[@]}" --expected "$EXPECTED"
      - uses: actions/upload-artifact@v4
        if: failure()
        with: {name: rmacheck, path: history/runs}

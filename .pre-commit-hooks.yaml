- id: olmsim-check
  name: olmsim check
  description: Find what a commit will break for the users of OLM catalogs, templates and bundles.
  language: golang
  # Without args, the base is where a range of commits starts, or else HEAD. A clean checkout has no
  # change to judge, as under --all-files in CI, so all of it is checked.
  entry: |-
    sh -c 'if [ $# -gt 0 ]; then :
    elif [ -n "$PRE_COMMIT_FROM_REF" ]; then
      set -- --base "$(git merge-base "$PRE_COMMIT_FROM_REF" HEAD || echo "$PRE_COMMIT_FROM_REF")"
    elif git rev-parse --quiet --verify HEAD > /dev/null && ! git diff --quiet HEAD --; then
      set -- --base HEAD
    fi
    exec olmsim check "$@"' olmsim-check
  pass_filenames: false
  # A commit that only deletes files can break a catalog too, and pre-commit lists no deleted file.
  always_run: true

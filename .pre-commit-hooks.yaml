- id: olmsim-check
  name: olmsim check
  description: Find what a commit will break for the users of OLM catalogs, templates and bundles.
  language: golang
  entry: olmsim check
  args: [--base, HEAD]
  pass_filenames: false
  # A commit that only deletes files can break a catalog too, and pre-commit lists no deleted file.
  always_run: true

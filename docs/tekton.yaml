# A Tekton task that runs olmsim check. The workspace source is the catalog's repository, fetched deep
# enough to hold base. The workspace olmsim is a checkout of olmsim.
apiVersion: tekton.dev/v1
kind: Task
metadata: {name: olmsim-check}
spec:
  params:
    - {name: path, default: catalog}
    - {name: base, default: origin/main}
  workspaces:
    - name: source
    - name: olmsim
  steps:
    - name: check
      image: golang:1.26
      workingDir: $(workspaces.source.path)
      env:
        - {name: HOME, value: /tmp}
        - {name: CATALOG, value: $(params.path)}
        - {name: BASE, value: $(params.base)}
      script: |
        #!/bin/sh -e
        git config --global --add safe.directory "$PWD"
        go -C "$(workspaces.olmsim.path)" build -buildvcs=false -o /tmp/olmsim ./cmd/olmsim
        # What the base has gained since the branch left it is not the branch's doing.
        /tmp/olmsim check --base "$(git merge-base HEAD "$BASE" || echo "$BASE")" -- "$CATALOG"

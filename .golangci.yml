version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
  settings:
    # Imports point down the table in docs/architecture.md. Each rule is named for a layer, and
    # keeps it from the layers under it. Tests may import what they need to set themselves up.
    depguard:
      rules:
        catalog:
          files: ["!$test", "${base-path}/internal/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/catalog
        index:
          files: ["!$test", "${base-path}/catalog/{*.go,olm/**}"]
          deny:
            - pkg: github.com/olmsim/olmsim/catalog/index
        load:
          files: ["!$test", "${base-path}/catalog/{*.go,olm/**,index/**}"]
          deny:
            - pkg: github.com/olmsim/olmsim/catalog/load
            - pkg: github.com/olmsim/olmsim/catalog/imageset
        source:
          files: ["!$test", "${base-path}/catalog/{*.go,olm/**,index/**,load/**,imageset/**}"]
          deny:
            - pkg: github.com/olmsim/olmsim/catalog/source
        resolver:
          files: ["!$test", "${base-path}/{internal,catalog}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver
        finding:
          files: ["!$test", "${base-path}/resolver/cluster/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver/finding
        fit:
          files: ["!$test", "${base-path}/resolver/{cluster,finding}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver/fit
        solve:
          files: ["!$test", "${base-path}/resolver/{cluster,finding,fit}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver/solve
        lifecycle:
          files: ["!$test", "${base-path}/resolver/{cluster,finding,fit,solve}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver/lifecycle
        problem:
          files: ["!$test", "${base-path}/resolver/{cluster,finding,fit,solve,lifecycle}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver/problem
        advice:
          files: ["!$test", "${base-path}/resolver/{cluster,finding,fit,solve,lifecycle,problem}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver/advice
        runbook:
          files: ["!$test", "${base-path}/resolver/{cluster,finding,fit,solve,lifecycle,problem,advice}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver/runbook
        wording:
          files: ["!$test", "${base-path}/resolver/{cluster,finding,fit,solve,lifecycle,problem,advice,runbook}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver/wording
        questions:
          files: ["!$test", "${base-path}/resolver/{cluster,finding,fit,solve,lifecycle,problem,advice,runbook,wording}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver$
        plan:
          files: ["!$test", "${base-path}/resolver/*.go", "${base-path}/resolver/{cluster,finding,fit,solve,lifecycle,problem,advice,runbook,wording}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver/plan
        check:
          files: ["!$test", "${base-path}/resolver/**", "!${base-path}/resolver/{check,publish,mirror,inputs}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver/check
        graph:
          files: ["!$test", "${base-path}/resolver/**", "!${base-path}/resolver/{graph,mirror,inputs}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver/graph
        mirror:
          files: ["!$test", "${base-path}/resolver/**", "!${base-path}/resolver/{mirror,inputs}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver/mirror
        inputs:
          files: ["!$test", "${base-path}/resolver/**", "!${base-path}/resolver/inputs/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/resolver/inputs
        scenarios:
          files: ["!$test", "${base-path}/{internal,catalog,resolver}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/scenarios
        cmd:
          files: ["!$test", "${base-path}/{internal,catalog,resolver,scenarios}/**"]
          deny:
            - pkg: github.com/olmsim/olmsim/cmd
    gocritic:
      disabled-checks:
        - appendAssign
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

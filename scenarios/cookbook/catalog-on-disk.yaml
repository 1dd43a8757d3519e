apiVersion: olmsim/v1
kind: Scenario
name: every supported cluster gets the newest app from the example catalog
catalogs:
  - path: ../example
cluster: 1.29..1.34
subscriptions: [app/stable]
steps:
  - do: settle
    expect: {head: [app]}

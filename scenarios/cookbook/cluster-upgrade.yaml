apiVersion: olmsim/v1
kind: Scenario
name: an operator must move before OpenShift can
catalogs:
  - channels:
      app/stable-1: [{version: 1.0.0, maxOpenShiftVersion: "4.16"}]
      app/stable-2: [{version: 2.0.0, skipRange: "<2.0.0"}]
cluster: "4.16"
installed: [app.v1.0.0]
subscriptions: [app/stable-1]
steps:
  - do: plan
    to: "4.18"
    expect:
      steps: [channel app/stable-2, round app.v2.0.0, cluster 4.17, cluster 4.18]

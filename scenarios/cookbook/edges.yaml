apiVersion: olmsim/v1
kind: Scenario
name: replaces takes one version at a time
catalogs:
  - channels:
      app/stable: [1.4.0, 1.5.0, 1.6.2]
cluster: 1.29..1.31
installed: [app.v1.4.0]
subscriptions: [app/stable]
steps:
  - do: settle
    expect: {path: {app: [app.v1.5.0, app.v1.6.2]}, head: [app]}
---
apiVersion: olmsim/v1
kind: Scenario
name: skips keeps users off a bad release
catalogs:
  - channels:
      app/stable: [1.0.0, 1.1.0, {version: 1.1.1, skips: [1.1.0]}]
installed: [app.v1.0.0]
subscriptions: [app/stable]
steps:
  - do: settle
    expect: {path: {app: [app.v1.1.1]}, never: [app.v1.1.0]}
---
apiVersion: olmsim/v1
kind: Scenario
name: skipRange goes straight to the head
catalogs:
  - channels:
      app/stable: [1.0.0, 1.1.0, 1.2.0, {version: 2.0.0, skipRange: ">=1.0.0 <2.0.0"}]
installed: [app.v1.0.0]
subscriptions: [app/stable]
steps:
  - do: settle
    expect: {path: {app: [app.v2.0.0]}}
---
apiVersion: olmsim/v1
kind: Scenario
name: a change of channel does nothing until that channel has an edge
catalogs:
  - channels:
      app/stable-1: [1.0.0, 1.1.0]
      app/stable-2: [2.0.0]
installed: [app.v1.1.0]
subscriptions: [app/stable-1]
steps:
  - changeChannel: app/stable-2
    do: settle
    expect: {bundles: [app.v1.1.0]}
  - do: check
    expect: {findings: [channel-dead-end app.v1.1.0]}
  - publish:
      app/stable-2: [{version: 2.0.1, skipRange: ">=1.1.0 <2.0.1"}]
    do: settle
    expect: {bundles: [app.v2.0.1], head: [app]}
---
apiVersion: olmsim/v1
kind: Scenario
name: a catalog that drops old releases strands their users
catalogs:
  - channels:
      app/stable: [1.0.0]
installed: [app.v1.0.0]
subscriptions: [app/stable]
steps:
  - swapCatalog:
      channels:
        app/stable: [1.2.0, 1.3.0]
    do: settle
    expect: {bundles: [app.v1.0.0]}
---
apiVersion: olmsim/v1
kind: Scenario
name: a gap in a channel
catalogs:
  - channels:
      app/stable: [1.0.0, 1.1.0, 1.4.0]
steps:
  - do: check
    rules: [version-gap]
    expect: {findings: [version-gap app.v1.4.0]}

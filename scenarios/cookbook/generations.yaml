# Of the entries with an edge from what is installed, v0 takes the one nearest to the head of the
# channel, and v1 the highest version.
apiVersion: olmsim/v1
kind: Scenario
name: OLM v0 follows the order of the channel
catalogs:
  - channels:
      app/stable: [1.0.0, 2.0.0, {version: 1.0.1, skipRange: "<1.0.1"}]
installed: [app.v1.0.0]
subscriptions: [app/stable]
steps:
  - do: resolve
    expect: {bundles: [app.v1.0.1]}
---
apiVersion: olmsim/v1
kind: Scenario
name: OLM v1 takes the highest version
olm: v1
catalogs:
  - channels:
      app/stable: [1.0.0, 2.0.0, {version: 1.0.1, skipRange: "<1.0.1"}]
installed: [app.v1.0.0]
subscriptions: [app/stable]
steps:
  - do: resolve
    expect: {bundles: [app.v2.0.0]}
---
apiVersion: olmsim/v1
kind: Scenario
name: OLM v1 refuses a bundle with a dependency
olm: v1
catalogs:
  - channels:
      app/stable: [{version: 1.0.0, requires: [db >=1.0.0]}]
      db/stable: [1.0.0]
subscriptions: [app]
steps:
  - do: resolve
    expect: {reason: depend}

apiVersion: olmsim/v1
kind: Scenario
name: a required API with no provider
catalogs:
  - channels:
      app/stable: [{version: 1.0.0, requires: [db.example.com/v1/Database]}]
subscriptions: [app]
steps:
  - do: resolve
    expect: {reason: db.example.com/v1/Database}
  - publish:
      db/stable: [{version: 1.0.0, provides: [db.example.com/v1/Database]}]
    do: resolve
    expect: {bundles: [app.v1.0.0, db.v1.0.0]}
---
apiVersion: olmsim/v1
kind: Scenario
name: a dependency holds an upgrade back
catalogs:
  - channels:
      app/stable: [{version: 1.0.0, requires: [db <2.0.0]}]
      db/stable: [1.0.0, 1.1.0, 2.0.0]
installed: [app.v1.0.0, db.v1.0.0]
subscriptions: [app, db]
steps:
  - do: settle
    expect: {path: {db: [db.v1.1.0]}, never: [db.v2.0.0]}
  # Both then move in one InstallPlan.
  - publish:
      app/stable: [{version: 1.1.0, requires: [db >=1.0.0]}]
    do: resolve
    expect: {bundles: [app.v1.1.0, db.v2.0.0], head: [app, db]}
---
apiVersion: olmsim/v1
kind: Scenario
name: a dependency comes from the catalog with the highest priority
catalogs:
  - name: apps
    channels:
      app/stable: [{version: 1.0.0, requires: [db >=1.0.0]}]
  - name: community
    channels:
      db/stable: [2.0.0]
  - name: vetted
    priority: 10
    channels:
      db/stable: [1.0.0]
subscriptions: [app]
steps:
  - do: resolve
    expect: {bundles: [app.v1.0.0, db.v1.0.0], from: {db.v1.0.0: vetted}}
---
apiVersion: olmsim/v1
kind: Scenario
name: the dependent's own catalog comes before any priority
catalogs:
  - name: apps
    channels:
      app/stable: [{version: 1.0.0, requires: [db >=1.0.0]}]
      db/stable: [2.0.0]
  - name: vetted
    priority: 10
    channels:
      db/stable: [1.0.0]
subscriptions: [app]
steps:
  - do: resolve
    expect: {from: {db.v2.0.0: apps}}

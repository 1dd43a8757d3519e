# Real OLM v0.46.0 gives each of these answers.
apiVersion: olmsim/v1
kind: Scenario
name: after backing up, OLM does not try a candidate again
catalogs:
  - name: west
    channels:
      a/stable: [{version: 0.9.0, properties: &blue [{type: olm.label, value: {label: blue}}]}, {version: 1.0.0, properties: *blue}]
      d/stable: [{version: 3.0.0, provides: [example.com/v1/D, example.com/v1/Shared]}]
  - name: south
    channels:
      a/stable: [{version: 1.0.0, provides: [example.com/v1/Shared]}]
      a/alpha: [1.0.0]
      d/stable: [{version: 2.0.0, provides: [example.com/v1/D]}]
      b/stable:
        - version: 2.0.0
          requires: [example.com/v1/D]
          properties:
            - {type: olm.label.required, value: {label: blue}}
            - {type: olm.gvk.required, value: {group: example.com, version: v1, kind: Shared}}
subscriptions: [b/stable]
steps:
  # a 1.0.0 would do, and is the head. OLM tried it beside d 2.0.0, which it then took back.
  - do: resolve
    expect: {bundles: [a.v0.9.0, b.v2.0.0, d.v3.0.0]}
---
apiVersion: olmsim/v1
kind: Scenario
name: a requirement whose candidates have all been tried is overlooked for one step
catalogs:
  - name: west
    channels:
      a/stable: [{version: 1.0.0, properties: &label [{type: olm.label, value: {label: blue}}]}]
      a/fast: [1.0.0]
      d/stable: [{version: 3.0.0, provides: [example.com/v1/D, example.com/v1/Shared]}]
  - name: south
    channels:
      a/stable: [{version: 1.0.0, provides: [example.com/v1/Shared]}]
      a/fast: [{version: 0.9.0, provides: [example.com/v1/D], properties: *label}, 1.0.0]
      d/fast: [{version: 2.0.0, provides: [example.com/v1/D]}]
      d/alpha: [2.0.0]
      b/stable:
        - version: 2.0.0
          requires: [example.com/v1/D]
          properties:
            - {type: olm.label.required, value: {label: blue}}
            - {type: olm.gvk.required, value: {group: example.com, version: v1, kind: Shared}}
subscriptions: [b/stable]
steps:
  - do: resolve
    stock: true
    expect: {bundles: [b.v2.0.0, d.v3.0.0]}
---
apiVersion: olmsim/v1
kind: Scenario
name: a CEL rule sees each required package and API twice
catalogs:
  - channels:
      a/stable:
        - version: 1.0.0
          properties:
            - {type: olm.constraint, value: {cel: {rule: 'properties.filter(p, p.type == "olm.package.required").size() == 2'}}}
      b/stable: [{version: 1.0.0, requires: [a >=1.0.0]}]
subscriptions: [a/stable]
steps:
  - do: resolve
    stock: true
    expect: {bundles: [a.v1.0.0, b.v1.0.0]}
---
apiVersion: olmsim/v1
kind: Scenario
name: an entry that replaces itself cannot be a startingCSV
catalogs:
  - channels:
      a/stable: [{version: 1.0.0, replaces: 1.0.0}, {version: 2.0.0, skips: [1.0.0]}]
subscriptions: [a/stable@a.v1.0.0]
steps:
  - do: resolve
    expect: {reason: a.v1.0.0 replaces or skips itself}
---
apiVersion: olmsim/v1
kind: Scenario
name: nor can one that skips itself
catalogs:
  - channels:
      a/stable: [{version: 1.0.0, skips: [1.0.0]}, 2.0.0]
subscriptions: [a/stable@a.v1.0.0]
steps:
  - do: resolve
    expect: {reason: a.v1.0.0 replaces or skips itself}

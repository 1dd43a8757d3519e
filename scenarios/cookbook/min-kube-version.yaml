# OLM looks at minKubeVersion only after it has picked a bundle.
apiVersion: olmsim/v1
kind: Scenario
name: a fresh subscription gets the newest bundle that the cluster can run
catalogs:
  - channels:
      testoperatora/stable: [0.8.0, 0.9.0, {version: 1.0.0, minKubeVersion: 1.20.0}]
cluster: v1.19.0+7070803
subscriptions: [testoperatora]
steps:
  - do: settle
    expect: {bundles: [testoperatora.v0.9.0], never: [testoperatora.v1.0.0]}
  - upgradeCluster: "1.20"
    do: settle
    expect: {path: {testoperatora: [testoperatora.v1.0.0]}, head: [testoperatora]}
---
apiVersion: olmsim/v1
kind: Scenario
name: stock OLM upgrades to a bundle that cannot run, and the namespace is blocked
catalogs:
  - channels:
      testoperatora/stable: [0.9.0, {version: 1.0.0, minKubeVersion: 1.20.0}]
      other/stable: [1.0.0]
cluster: "1.19"
installed: [testoperatora.v0.9.0]
subscriptions: [testoperatora]
steps:
  # The new CSV stays Pending, so the old one stays too.
  - do: resolve
    stock: true
    expect:
      bundles: [testoperatora.v0.9.0, testoperatora.v1.0.0]
      unfit: [testoperatora.v1.0.0]
  # A fixed release does not help.
  - publish:
      testoperatora/stable: [1.0.1]
    do: resolve
    stock: true
    expect: {reason: Pending, never: [testoperatora.v1.0.1]}
  # Nor can anything else be installed.
  - subscribe: other
    do: resolve
    stock: true
    expect: {satisfiable: false}
  # A cluster upgrade frees the CSV.
  - upgradeCluster: "1.20"
    do: settle
    stock: true
    expect: {bundles: [other.v1.0.0, testoperatora.v1.0.1]}

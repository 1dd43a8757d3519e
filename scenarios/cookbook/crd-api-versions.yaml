# CRDs are apiextensions.k8s.io/v1 from Kubernetes 1.16, and v1beta1 until 1.21.
apiVersion: olmsim/v1
kind: Scenario
name: a v1 CRD on a cluster too old for it
catalogs:
  - channels:
      app/stable:
        - {version: 1.0.0, manifests: [{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition}]}
        - {version: 2.0.0, manifests: [{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}]}
cluster: "1.15"
subscriptions: [app]
steps:
  - do: settle
    expect: {bundles: [app.v1.0.0]}
  - upgradeCluster: "1.16"
    do: settle
    expect: {head: [app]}
---
apiVersion: olmsim/v1
kind: Scenario
name: a v1beta1 CRD on a cluster too new for it
catalogs:
  - channels:
      app/stable:
        - {version: 1.0.0, manifests: [{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition}]}
cluster: ["1.22", "1.34", "4.16"]
subscriptions: [app]
steps:
  - do: resolve
    expect: {reason: apiextensions.k8s.io/v1beta1}
  - do: resolve
    stock: true
    expect: {unfit: [app.v1.0.0]}

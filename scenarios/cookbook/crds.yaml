apiVersion: olmsim/v1
kind: Scenario
name: a CRD whose scope changes
catalogs:
  - channels:
      app/stable:
        - version: 1.0.0
          manifests:
            - apiVersion: apiextensions.k8s.io/v1
              kind: CustomResourceDefinition
              metadata: {name: widgets.example.com}
              spec:
                group: example.com
                names: {kind: Widget, plural: widgets}
                scope: Namespaced
                versions:
                  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
        - version: 1.1.0
          manifests:
            - apiVersion: apiextensions.k8s.io/v1
              kind: CustomResourceDefinition
              metadata: {name: widgets.example.com}
              spec:
                group: example.com
                names: {kind: Widget, plural: widgets}
                scope: Cluster
                versions:
                  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
steps:
  - do: check
    expect: {findings: [crd-scope-changed app.v1.1.0]}
---
apiVersion: olmsim/v1
kind: Scenario
name: an upgrade that is safe, and a rollback that is not
catalogs:
  - channels:
      app/stable:
        - version: 1.0.0
          manifests:
            - apiVersion: apiextensions.k8s.io/v1
              kind: CustomResourceDefinition
              metadata: {name: widgets.example.com}
              spec:
                group: example.com
                names: {kind: Widget, plural: widgets}
                scope: Namespaced
                versions:
                  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
        - version: 1.1.0
          manifests:
            - apiVersion: apiextensions.k8s.io/v1
              kind: CustomResourceDefinition
              metadata: {name: widgets.example.com}
              spec:
                group: example.com
                names: {kind: Widget, plural: widgets}
                scope: Namespaced
                versions:
                  - {name: v1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
                  - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
steps:
  - do: check
    expect: {findings: []}
  - do: check
    rules: [rollback-unsafe]
    expect: {findings: [rollback-unsafe app.v1.1.0]}

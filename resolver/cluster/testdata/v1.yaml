apiVersion: olmsim/v1
kind: ClusterProfile
kubeVersion: v1.23.5+3afdacb
openshiftVersion: "4.10"
architectures: [amd64, s390x]
apis: [example.com/v1/Widget]
apiVersions: [example.com/v2]
crds:
  - {name: widgets.example.com, kind: Widget, served: [v1], stored: [v1beta1, v1]}
catalogs:
  - {name: main, namespace: a, image: 'example.com/catalog:v1', priority: -400}
clusterCatalogs:
  - {name: next, image: 'example.com/catalog:v2'}
operatorGroups:
  - {namespace: a, targets: [a, "no"]}
installed:
  - {bundle: db.v1.0.0, namespace: a, catalog: main, orphan: true, provides: []}
  - bundle: app.v1.0.0
    namespace: a
    package: app
    version: 1.0.0
    phase: Pending
    reason: RequirementsNotMet
    provides: [example.com/v1/Widget]
    properties: [{type: olm.maxOpenShiftVersion, value: 4.10}]
    minKubeVersion: "1.30"
    nativeAPIs: [v1/Pod]
subscriptions:
  - package: app
    channel: "3.10"
    namespace: a
    catalog: main
    approval: Manual
    startingCSV: app.v1.0.0
    name: my-app
extensions:
  - package: ext
    channels: [stable]
    version: 1.x
    selfCertified: true
    namespace: b
    catalogs: [next]
    installed: {bundle: ext.v1.0.0, version: 1.0.0}
gaps: [not allowed to list nodes]

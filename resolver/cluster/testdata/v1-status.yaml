apiVersion: olmsim/v1
kind: ClusterProfile
clusterVersion:
  channel: eus-4.18
  notUpgradeable: {reason: AdminAckRequired}
operatorHub:
  disableAllDefaultSources: true
  sources: [{name: main, disabled: true}]
crds:
  - {name: widgets.example.com, kind: Widget, served: [v1, v2], stored: [v1, v2], storage: v1}
  - {name: gadgets.example.com, kind: Gadget, served: [v1], scope: Cluster}
catalogs:
  - {name: main.olm, globalNamespace: olm, objectName: main, state: TRANSIENT_FAILURE}
  - {name: main.a, namespace: a, objectName: main, message: no pod, managedBy: {tool: Flux}}
operatorGroups:
  - {name: first, namespace: a, targets: [a], unsafeFailForward: true}
  - {name: second, namespace: a, selectsNothing: true}
installed:
  - {bundle: app.v1.0.0, namespace: a, notUpgradeable: {message: migrating, override: true}}
  - bundle: app.v1.1.0
    namespace: a
    phase: Pending
    reason: RequirementsNotMet
    message: requirements were not found
    replaces: app.v1.0.0
    unmet: [{group: example.com, version: v1, kind: Gizmo, name: gizmos, status: NotPresent, message: not served}]
    lastFailure: {reason: InstallComponentFailed, message: field is immutable}
    deployments: [app]
    installModes: [OwnNamespace]
subscriptions:
  - package: app
    namespace: a
    catalog: main.olm
    status:
      state: UpgradePending
      currentCSV: app.v1.2.0
      installedCSV: app.v1.1.0
      installPlan: install-abcde
      unpacking: true
      failures: [{type: ResolutionFailed, reason: ConstraintsNotSatisfiable, message: no solution}]
  - {package: db, namespace: b, catalog: gone, sourceNamespace: olm, status: {}}
extensions:
  - {package: ext, name: mine, managedBy: {tool: Argo CD, kind: Application, namespace: gitops, name: ops}}
installPlans:
  - name: install-abcde
    namespace: a
    phase: Failed
    bundles: [app.v1.2.0]
    message: the deadline was exceeded
    unpackFailed: true
copiedCSVs:
  - {bundle: db.v1.0.0, namespace: b, from: operators}
imageMirrors:
  - {source: example.com/a, mirrors: [example.org/a], byTag: true, neverContactSource: true}
listed:
  - {kinds: [CatalogSource, CustomResourceDefinition, Subscription]}
  - {kinds: [ClusterServiceVersion, OperatorGroup], namespaces: [a, b]}

# Part of the output of:
#   kubectl get subscriptions.operators.coreos.com,csv,operatorgroups,catalogsources,installplans -A -o yaml
# The Subscription looks healthy, and the namespace has stopped taking upgrades.
apiVersion: v1
kind: List
items:
  - apiVersion: operators.coreos.com/v1
    kind: OperatorGroup
    metadata: {name: shop, namespace: shop}
    spec: {targetNamespaces: [shop]}
    status: {namespaces: [shop]}
  - apiVersion: operators.coreos.com/v1alpha1
    kind: CatalogSource
    metadata: {name: example, namespace: shop}
    spec: {sourceType: grpc, image: example.com/catalog:latest}
    status: {connectionState: {lastObservedState: READY}}
  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: db, namespace: shop}
    spec: {name: db, channel: stable, source: example, sourceNamespace: shop}
    status: {state: AtLatestKnown, currentCSV: db.v3.0.0, installedCSV: db.v3.0.0}
  - apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    metadata: {name: install-7xk2p, namespace: shop}
    spec: {approval: Automatic, approved: true, clusterServiceVersionNames: [db.v3.0.0]}
    status: {phase: Complete}
  - apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    metadata: {name: db.v2.9.0, namespace: shop}
    spec: {version: 2.9.0}
    status: {phase: Replacing, reason: BeingReplaced, message: 'being replaced by csv: db.v3.0.0'}
  - apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    metadata: {name: db.v3.0.0, namespace: shop}
    spec: {version: 3.0.0, replaces: db.v2.9.0}
    status:
      phase: Pending
      reason: NeedsReinstall
      message: 'installing: missing deployment with name=db'
      conditions:
        - phase: Failed
          reason: InstallComponentFailed
          message: 'install strategy failed: Deployment.apps "db" is invalid: spec.selector: Invalid value: {"matchLabels":{"app":"db"}}: field is immutable'

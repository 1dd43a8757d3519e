# Part of the output of:
#   oc get -A -o yaml clusterversions,imagedigestmirrorsets,catalogsources,operatorgroups,subscriptions.operators.coreos.com,csv
apiVersion: v1
kind: List
items:
  - apiVersion: config.openshift.io/v1
    kind: ClusterVersion
    metadata: {name: version}
    status:
      desired: {version: 4.16.9}
      history: [{state: Completed, version: 4.16.9}]
  - apiVersion: config.openshift.io/v1
    kind: ImageDigestMirrorSet
    metadata: {name: idms-operator-0}
    spec:
      imageDigestMirrors: [{source: example.com/team, mirrors: [mirror.example.net/team]}]
  - apiVersion: operators.coreos.com/v1alpha1
    kind: CatalogSource
    metadata: {name: example, namespace: openshift-marketplace}
    spec: {sourceType: grpc, image: mirror.example.net/team/index:v4.16}
    status: {connectionState: {lastObservedState: READY}}
  - apiVersion: operators.coreos.com/v1
    kind: OperatorGroup
    metadata: {name: shop, namespace: shop}
    spec: {targetNamespaces: [shop]}
    status: {namespaces: [shop]}
  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: app, namespace: shop}
    spec: {name: app, channel: stable, source: example, sourceNamespace: openshift-marketplace}
    status: {state: AtLatestKnown, currentCSV: app.v2.0.0, installedCSV: app.v2.0.0}
  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: db, namespace: shop}
    spec: {name: db, channel: stable, source: example, sourceNamespace: openshift-marketplace}
    status: {state: AtLatestKnown, currentCSV: db.v3.0.0, installedCSV: db.v3.0.0}
  - apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    metadata: {name: app.v2.0.0, namespace: shop}
    spec: {version: 2.0.0}
    status: {phase: Succeeded}
  - apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    metadata: {name: db.v3.0.0, namespace: shop}
    spec: {version: 3.0.0}
    status: {phase: Succeeded}

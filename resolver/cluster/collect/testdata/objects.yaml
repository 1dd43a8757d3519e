{apiVersion: v1, kind: Namespace, metadata: {name: team-a}}
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata: {name: main, namespace: team-a}
spec: {sourceType: grpc, image: "example.com/catalog:v1", priority: 5, secrets: [hunter2]}
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {name: own, namespace: team-a}
spec: {targetNamespaces: [team-a]}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: my-app, namespace: team-a}
spec:
  name: app
  channel: stable
  source: main
  sourceNamespace: team-a
  config: {env: [{name: PASSWORD, value: hunter2}]}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: app.v1.0.0, namespace: team-a}
spec: {displayName: App, version: 1.0.0, minKubeVersion: 1.25.0, install: {strategy: deployment}}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: app.v1.0.0, namespace: default, labels: {olm.copiedFrom: team-a}}
spec: {displayName: App, version: 1.0.0, install: {strategy: deployment}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: viewer, namespace: default}
rules: [{apiGroups: [operators.coreos.com], resources: [subscriptions], verbs: [list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: viewer, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: viewer}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: viewer}]
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: app.v1.0.0, namespace: kube-public, labels: {olm.copiedFrom: team-a}}
spec: {displayName: App, version: 1.0.0, install: {strategy: deployment}}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: beside-a-copy, namespace: default}
spec: {name: app, source: main, sourceNamespace: olm}
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata: {name: install-abcde, namespace: team-a}
spec: {approval: Manual, approved: false, clusterServiceVersionNames: [app.v1.1.0]}
---
apiVersion: operators.coreos.com/v2
kind: OperatorCondition
metadata: {name: app.v1.0.0, namespace: team-a}
spec:
  overrides: [{type: Upgradeable, status: "False", reason: Freeze, message: not today, lastTransitionTime: "2026-01-01T00:00:00Z"}]

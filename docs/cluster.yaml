# A cluster that runs db 2.9.0, and is too old for the next release.
apiVersion: olmsim/v1
kind: ClusterProfile
kubeVersion: 1.28.4
operatorGroups: [{name: shop, namespace: shop}]
subscriptions: [{package: db, channel: stable, namespace: shop}]
installed: [{bundle: db.v2.9.0, namespace: shop}]

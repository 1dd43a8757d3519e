apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: other.v1.3.0}
spec: {version: 1.3.0, replaces: other.v1.2.0}

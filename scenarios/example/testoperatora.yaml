# 1.0.0 replaces 0.9.0 and needs Kubernetes 1.20. Stock OLM picks it on any cluster.
schema: olm.package
name: testoperatora
defaultChannel: stable
---
schema: olm.channel
package: testoperatora
name: stable
entries:
  - name: testoperatora.v0.8.0
  - name: testoperatora.v0.9.0
    replaces: testoperatora.v0.8.0
  - name: testoperatora.v1.0.0
    replaces: testoperatora.v0.9.0
---
schema: olm.bundle
package: testoperatora
name: testoperatora.v0.8.0
image: example.com/testoperatora-bundle:v0.8.0
properties:
  - type: olm.package
    value: {packageName: testoperatora, version: 0.8.0}
  - type: olm.csv.metadata
    value: {minKubeVersion: 1.16.0}
---
schema: olm.bundle
package: testoperatora
name: testoperatora.v0.9.0
image: example.com/testoperatora-bundle:v0.9.0
properties:
  - type: olm.package
    value: {packageName: testoperatora, version: 0.9.0}
  - type: olm.csv.metadata
    value: {minKubeVersion: 1.16.0}
---
schema: olm.bundle
package: testoperatora
name: testoperatora.v1.0.0
image: example.com/testoperatora-bundle:v1.0.0
properties:
  - type: olm.package
    value: {packageName: testoperatora, version: 1.0.0}
  - type: olm.csv.metadata
    value: {minKubeVersion: 1.20.0}

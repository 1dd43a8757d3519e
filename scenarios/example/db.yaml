schema: olm.package
name: db
defaultChannel: stable
---
schema: olm.channel
package: db
name: stable
entries:
  - name: db.v2.9.0
  - name: db.v3.0.0
    replaces: db.v2.9.0
---
schema: olm.bundle
package: db
name: db.v2.9.0
image: example.com/db-bundle:v2.9.0
properties:
  - type: olm.package
    value: {packageName: db, version: 2.9.0}
  - type: olm.csv.metadata
    value: {minKubeVersion: 1.16.0}
---
schema: olm.bundle
package: db
name: db.v3.0.0
image: example.com/db-bundle:v3.0.0
properties:
  - type: olm.package
    value: {packageName: db, version: 3.0.0}
  - type: olm.csv.metadata
    value: {minKubeVersion: 1.29.0}

# app runs anywhere, but from 2.0.0 on it needs a db that does not.
schema: olm.package
name: app
defaultChannel: stable
---
schema: olm.channel
package: app
name: stable
entries:
  - name: app.v2.0.0
    skipRange: ">=1.8.0 <2.0.0"
  - name: app.v2.1.0
    replaces: app.v2.0.0
  - name: app.v2.2.0
    replaces: app.v2.1.0
---
schema: olm.channel
package: app
name: lts
entries:
  - name: app.v1.8.3
---
schema: olm.bundle
package: app
name: app.v1.8.3
image: example.com/app-bundle:v1.8.3
properties:
  - type: olm.package
    value: {packageName: app, version: 1.8.3}
  - type: olm.package.required
    value: {packageName: db, versionRange: ">=2.0.0 <3.0.0"}
  - type: olm.csv.metadata
    value: {minKubeVersion: 1.16.0}
---
schema: olm.bundle
package: app
name: app.v2.0.0
image: example.com/app-bundle:v2.0.0
properties:
  - type: olm.package
    value: {packageName: app, version: 2.0.0}
  - type: olm.package.required
    value: {packageName: db, versionRange: ">=3.0.0"}
  - type: olm.csv.metadata
    value: {minKubeVersion: 1.16.0}
---
schema: olm.bundle
package: app
name: app.v2.1.0
image: example.com/app-bundle:v2.1.0
properties:
  - type: olm.package
    value: {packageName: app, version: 2.1.0}
  - type: olm.package.required
    value: {packageName: db, versionRange: ">=3.0.0"}
  - type: olm.csv.metadata
    value: {minKubeVersion: 1.16.0}
---
schema: olm.bundle
package: app
name: app.v2.2.0
image: example.com/app-bundle:v2.2.0
properties:
  - type: olm.package
    value: {packageName: app, version: 2.2.0}
  - type: olm.package.required
    value: {packageName: db, versionRange: ">=3.0.0"}
  - type: olm.csv.metadata
    value: {minKubeVersion: 1.16.0}

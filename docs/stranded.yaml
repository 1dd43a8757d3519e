# A catalog in which a skip has cut off 1.0.0. check.md mends it.
schema: olm.package
name: app
defaultChannel: stable
---
schema: olm.channel
package: app
name: stable
entries:
  - name: app.v1.0.0
  - name: app.v1.1.0
    replaces: app.v1.0.0
  - name: app.v1.2.0
    replaces: app.v1.1.0
    skips: [app.v1.1.0] # It loses data.
---
{schema: olm.bundle, package: app, name: app.v1.0.0, image: 'example.com/app:1.0.0', properties: [{type: olm.package, value: {packageName: app, version: 1.0.0}}]}
---
{schema: olm.bundle, package: app, name: app.v1.1.0, image: 'example.com/app:1.1.0', properties: [{type: olm.package, value: {packageName: app, version: 1.1.0}}]}
---
{schema: olm.bundle, package: app, name: app.v1.2.0, image: 'example.com/app:1.2.0', properties: [{type: olm.package, value: {packageName: app, version: 1.2.0}}]}

apiVersion: olmsim/v1
kind: Scenario
name: no permission on finalizers, which OpenShift enforces
catalogs:
  - channels:
      app/stable:
        - version: 1.0.0
          install:
            deployments:
              - name: app
                spec:
                  selector: {matchLabels: {app: app}}
                  template:
                    metadata: {labels: {app: app}}
                    spec: {serviceAccountName: app, containers: [{name: manager, image: example.com/app}]}
            clusterPermissions:
              - serviceAccountName: app
                rules:
                  - {apiGroups: [example.com], resources: [widgets, widgets/status], verbs: ["*"]}
                  - {apiGroups: [apps], resources: [deployments], verbs: ["*"]}
          manifests:
            - apiVersion: apiextensions.k8s.io/v1
              kind: CustomResourceDefinition
              metadata: {name: widgets.example.com}
              spec:
                group: example.com
                names: {kind: Widget, plural: widgets}
                scope: Namespaced
                versions:
                  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
cluster: "4.16"
steps:
  - do: check
    expect: {findings: [rbac-finalizers app.v1.0.0]}
---
apiVersion: olmsim/v1
kind: Scenario
name: an init container that the server refuses
catalogs:
  - channels:
      app/stable:
        - version: 1.0.0
          install:
            deployments:
              - name: app
                spec:
                  selector: {matchLabels: {app: app}}
                  template:
                    metadata: {labels: {app: app}}
                    spec:
                      containers: [{name: manager, image: example.com/app}]
                      initContainers:
                        - name: migrate
                          image: example.com/app
                          readinessProbe: {exec: {command: ["true"]}} # Only a sidecar may have a probe.
cluster: "1.30"
steps:
  - do: check
    expect: {findings: [invalid-workload app.v1.0.0]}

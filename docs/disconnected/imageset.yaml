apiVersion: mirror.openshift.io/v2alpha1
kind: ImageSetConfiguration
mirror:
  operators:
    - catalog: example.com/team/index:v4.16
      packages:
        - name: app # for the shop
          channels:
            - name: stable

annotations:
  operators.operatorframework.io.bundle.package.v1: other
  operators.operatorframework.io.bundle.channels.v1: stable

# shellcheck shell=sh

# extension_for PACKAGE prints the ClusterExtension of a package.
extension_for() {
  find_object '' clusterextension spec.source.catalog.packageName "$1"
}

# read_extension notes how far the extension has come towards its bundle.
read_extension() {
  [ -n "$extension" ] || stop 'the ClusterExtension of this step was not found.'
  installed=$(kube '' get "$extension" -o jsonpath='{.status.install.bundle.name} {.status.conditions[?(@.type=="Installed")].status}') &&
    state=$(printf '%s\n' "$installed" | progress extension "$bundle")
}

# extension_reached EXTENSION BUNDLE tests whether a ClusterExtension has come as far as a bundle.
extension_reached() (
  extension=$1 bundle=$2
  read_extension && [ "$state" != Absent ]
)

# expect_extension EXTENSION BUNDLE stops unless a ClusterExtension has come as far as a bundle.
expect_extension() (
  extension_reached "$@" || stop "the plan expects $1 to have $2 installed. Take the steps in order, or plan again."
)

# await_extension EXTENSION BUNDLE waits until a bundle is installed, or the plan has gone past it.
await_extension() (
  extension=$1 bundle=$2
  await "$bundle to be installed" explain_extension poll_extension
)

poll_extension() {
  read_extension || return 2
  case $state in True | Passed) return 0 ;; esac
  case $(explain_extension) in *'Progressing is False (Blocked)'*) return 2 ;; esac
  return 1
}

# delete_refused_deployment EXTENSION BUNDLE DEPLOYMENT... deletes Deployments, once OLM has failed to change a selector.
delete_refused_deployment() (
  extension=$1 bundle=$2
  shift 2
  await "OLM to try $bundle" explain_extension poll_refusal
  [ "$state" = Absent ] || exit 0
  namespace=$(kube '' get "$extension" -o jsonpath='{.spec.namespace}') || exit
  for name; do
    kube "$namespace" delete "deployment/$name" --ignore-not-found --timeout=5m || exit
  done
)

poll_refusal() {
  read_extension || return 2
  [ "$state" != Absent ] || explain_extension | grep -q 'field is immutable'
}

# await_cluster_catalog NAME waits until a ClusterCatalog serves what its spec names.
await_cluster_catalog() (
  extension=clustercatalog/$1
  await "the catalog $1" explain_extension poll_cluster_catalog
)

poll_cluster_catalog() {
  state=$(kube '' get "$extension" -o go-template='{{$generation := .metadata.generation}}{{range .status.conditions}}
    {{- if and (eq .type "Progressing") (eq (or .observedGeneration 0) $generation)}}{{.reason}}{{end}}{{end}}') || return 2
  [ "$state" != Blocked ] || return 2
  [ "$state" = Succeeded ]
}

explain_extension() {
  kube '' get "$extension" -o jsonpath='{range .status.conditions[*]}{.type} is {.status} ({.reason}): {.message}{"\n"}{end}' || :
}

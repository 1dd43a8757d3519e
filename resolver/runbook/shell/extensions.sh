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

# read_progress notes the extension's bundle, and how OLM has got on with its present spec. Either may be empty.
read_progress() {
  state=$(kube '' get "$extension" -o go-template='{{$generation := .metadata.generation}}{{with .status}}{{range .conditions}}
    {{- if and (eq .type "Progressing") (eq (or .observedGeneration $generation) $generation)}}{{.reason}}{{end}}{{end}}/
    {{- with .install}}{{.bundle.name}}{{end}}{{else}}/{{end}}') || return
  installed=${state#*/} state=${state%%/*}
}

# extension_recovery NAME prints why a ClusterExtension needs no remedy any more, or nothing.
extension_recovery() (
  extension=clusterextension/$1
  read_progress || stop "cannot read $extension."
  [ "$state" != Succeeded ] || echo "$extension has succeeded with $installed, so there is nothing to change."
)

# expect_extension_at NAME BUNDLE... stops if a ClusterExtension still fails, and has installed none of some bundles.
expect_extension_at() (
  extension=clusterextension/$1
  shift
  state=$(kube '' get "$extension" --ignore-not-found -o name) || stop "cannot read $extension."
  [ -n "$state" ] || exit 0
  read_progress || stop "cannot read $extension."
  [ "$state" = Succeeded ] || [ -z "$installed" ] || among "$installed" "$*" ||
    stop "$extension has gone on to $installed since the diagnosis. Diagnose again."
)

# await_extension_mended NAME [BUNDLE] waits until OLM has succeeded with a ClusterExtension, and with the bundle if one is named.
await_extension_mended() (
  extension=clusterextension/$1 bundle=${2-}
  await "$extension to succeed" explain_extension poll_mended_extension
)

# OLM backs off for up to a quarter of an hour after many failures, and a change to the extension cuts that short.
poll_mended_extension() {
  read_progress || return 2
  if [ "$state" = Succeeded ] && [ "${bundle:-$installed}" = "$installed" ]; then return 0; fi
  [ $((polls % 15)) -ne 5 ] || kube '' annotate "$extension" --overwrite "olmsim/woken=$(date +%s)" >/dev/null
  [ "$state" != Blocked ] || return 2
  return 1
}

# cluster_catalog_recovery NAME prints why a ClusterCatalog needs no remedy any more, or nothing.
cluster_catalog_recovery() (
  state=$(kube '' get "clustercatalog/$1" -o jsonpath='{.status.conditions[?(@.type=="Serving")].status}') || stop "cannot read the catalog $1."
  [ "$state" != True ] || echo "The catalog $1 is served, so there is nothing to change."
)

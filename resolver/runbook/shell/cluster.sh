# shellcheck shell=sh

# at_least VERSION MINOR tests whether a version is of that minor or a later one.
at_least() {
  echo "${1#v} $2" | awk '{ split($1, a, "."); split($2, b, "."); exit (a[1] + 0 == b[1] + 0 ? a[2] + 0 < b[2] + 0 : a[1] + 0 < b[1] + 0) }'
}

# read_version notes the API server's version.
read_version() {
  kube_version=$(kube '' get --raw /version | sed -n 's/.*"gitVersion": *"\([^"]*\)".*/\1/p') && [ -n "$kube_version" ]
}

# expect_cluster MINOR says which cluster this is. It stops if that does not answer, or has an older
# Kubernetes. The minor may be empty.
expect_cluster() (
  read_version || stop 'the cluster does not answer.'
  printf 'The context %s has Kubernetes %s.\n' "$(kubectl config current-context)" "$kube_version"
  [ -z "$1" ] || at_least "$kube_version" "$1" || stop "the plan starts on Kubernetes $1. Is it for another cluster?"
)

# kubernetes_reached MINOR tests the API server's version.
kubernetes_reached() (
  read_version && at_least "$kube_version" "$1"
)

# expect_kubernetes MINOR stops unless the API server is of that minor or a later one.
expect_kubernetes() (
  kubernetes_reached "$1" || stop "the API server is not on Kubernetes $1 yet."
)

# openshift_reached MINOR tests whether an upgrade to that minor or a later one is Completed.
openshift_reached() (
  completed=$(kube '' get clusterversion/version -o jsonpath='{.status.history[?(@.state=="Completed")].version}') || exit 2
  [ -n "$completed" ] && at_least "${completed%% *}" "$1"
)

# expect_openshift_upgrade MINOR stops unless someone has asked for an upgrade to that minor or a later one.
expect_openshift_upgrade() (
  versions=$(kube '' get clusterversion/version -o jsonpath='{.status.history[0].version} {.spec.desiredUpdate.version}') || exit
  for version in $versions; do
    if at_least "$version" "$1"; then exit 0; fi
  done
  show explain_openshift
  stop "the cluster is on ${versions%% *}, and no upgrade to $1 has begun."
)

# await_openshift MINOR waits until the upgrade to that minor is Completed.
await_openshift() (
  timeout_seconds=${OLMSIM_CLUSTER_TIMEOUT:-14400}
  await "the upgrade to OpenShift $1 to be Completed" explain_openshift poll_openshift "$1"
)

# The API server comes and goes during an upgrade, so that is no failure.
poll_openshift() {
  if openshift_reached "$1"; then return 0; fi
  accepted=$(kube '' get clusterversion/version -o jsonpath='{.status.conditions[?(@.type=="ReleaseAccepted")].status}') || return 1
  [ "$accepted" != False ] || return 2
  return 1
}

# explain_openshift prints what holds an upgrade back, and the gates that nobody has acknowledged.
explain_openshift() {
  kube '' get clusterversion/version -o go-template='{{range .status.conditions}}
    {{- if eq (print .type "=" .status) "Upgradeable=False" "ReleaseAccepted=False" "Failing=True" "Progressing=True"}}
    {{- .type}} is {{.status}}: {{or .message .reason}}{{"\n"}}{{end}}{{end}}' || :
  current=$(kube '' get clusterversion/version -o jsonpath='{.status.history[0].version}' | cut -d . -f 1,2)
  acks=$(kube openshift-config get configmap/admin-acks --ignore-not-found \
    -o go-template='{{range $key, $value := .data}}{{if eq $value "true"}} {{$key}} {{end}}{{end}}') || return 0
  kube openshift-config-managed get configmap/admin-gates --ignore-not-found \
    -o go-template='{{range $key, $text := .data}}{{$key}} {{printf "%q" $text}}{{"\n"}}{{end}}' | while read -r key text; do
    case $acks in *" $key "*) continue ;; esac
    case $key in "ack-$current-"*) printf 'The gate %s is not acknowledged: %s\n' "$key" "$text" ;; esac
  done
}

# name_paused_pools reminds of the MachineConfigPools that are still paused.
name_paused_pools() {
  kube '' get machineconfigpool -o go-template='{{range .items}}{{if .spec.paused}}
    {{- "The pool"}} {{.metadata.name}} is still paused: unpause it, so that its nodes are upgraded.{{"\n"}}{{end}}{{end}}' || :
}

# shellcheck shell=sh

# subscription_to NAMESPACE PACKAGE prints the Subscription to a package.
subscription_to() {
  find_object "$1" subscription.operators.coreos.com spec.name "$2"
}

# subscribed NAMESPACE PACKAGE tests whether there is a Subscription to a package.
subscribed() {
  kube "$1" get subscription.operators.coreos.com -o jsonpath='{range .items[*]}{.spec.name}{"\n"}{end}' | grep -Fqx -e "$2"
}

# read_csvs notes the phase of each CSV that is no copy. One that OLM retries after a failure counts as Failed.
read_csvs() {
  csvs=$(kube "$namespace" get csv --selector '!olm.copiedFrom' \
    -o jsonpath='{range .items[*]}{.metadata.name} {.status.phase} {.status.reason}{"\n"}{end}') &&
    csvs=$(printf '%s\n' "$csvs" | awk '$2 == "InstallReady" || $3 == "NeedsReinstall" { $2 = "Failed" } { print }')
}

phase_of() {
  printf '%s\n' "$csvs" | progress "$namespace" "$1"
}

# has_csv CSV tests whether read_csvs has seen a CSV.
has_csv() {
  printf '%s\n' "$csvs" | awk -v csv="$1" 'NF && $1 == csv { found = 1 } END { exit !found }'
}

# gone NAMESPACE CSV tests that a CSV is not there.
gone() (
  namespace=$1
  read_csvs && ! has_csv "$2"
)

# read_subscriptions notes a line for each, which next_subscription reads.
read_subscriptions() {
  fields='{.metadata.name}|{.status.currentCSV}|{.status.installedCSV}|{.status.installPlanRef.name}'
  fields=$fields'|{.metadata.annotations.olm\.generated-by}|{.status.conditions[?(@.status=="True")].type}|{.spec.name}'
  subscriptions=$(kube "$namespace" get subscription.operators.coreos.com -o jsonpath="{range .items[*]}$fields{'\\n'}{end}")
}

# next_subscription reads one of those lines into variables, of which a caller needs only some.
# shellcheck disable=SC2034
next_subscription() {
  IFS='|' read -r sub_name sub_current sub_installed sub_plan sub_maker sub_conditions sub_package && [ -n "$sub_name" ]
}

# reached NAMESPACE CSV tests whether an operator has come as far as a CSV.
reached() (
  namespace=$1
  read_csvs && [ "$(phase_of "$2")" != Absent ]
)

# expect_csv NAMESPACE CSV... stops unless the operators have come as far as these CSVs.
expect_csv() (
  namespace=$1
  shift
  read_csvs || stop 'cannot read the CSVs.'
  for csv; do
    [ "$(phase_of "$csv")" != Absent ] || stop_without "$csv"
  done
)

stop_without() {
  printf '%s\n' "$csvs" | awk 'NF { print "CSV", $1, "is", $2 }' >&2
  stop "the plan expects the CSV $1 in ${namespace:-the current namespace}, and it is not there. Take the steps in order, or plan again."
}

# expect_operator_group NAMESPACE stops unless there is exactly one. OLM would do nothing, and not say why.
expect_operator_group() (
  count=$(kube "$1" get operatorgroup -o go-template='{{len .items}}') || stop 'cannot read the OperatorGroups.'
  [ "$count" = 1 ] || stop "${1:-the current namespace} has $count OperatorGroups, and OLM needs exactly one."
)

# await_csv NAMESPACE CSV... waits until each CSV has succeeded, or the plan has gone past it.
await_csv() (
  namespace=$1
  shift
  await "$* to succeed" explain_namespace poll_csvs "$@"
)

poll_csvs() {
  read_csvs || return 2
  verdict=0
  for csv; do
    case $(phase_of "$csv") in
    Succeeded | Passed) ;;
    Absent) stop_without "$csv" ;;
    Failed) return 2 ;;
    *) verdict=1 ;;
    esac
  done
  return "$verdict"
}

# delete_old_deployment NAMESPACE OLD_CSV DEPLOYMENT... deletes Deployments that still belong to the
# old CSV. It waits until that is Replacing, since before then OLM would put them back as they were.
delete_old_deployment() (
  namespace=$1 old=$2
  shift 2
  await "$old to be Replacing" explain_namespace poll_replacing
  for name; do
    kube "$namespace" delete deployment --selector "olm.owner=$old" --field-selector "metadata.name=$name" --timeout=5m || exit
  done
)

poll_replacing() {
  read_csvs || return 2
  printf '%s\n' "$csvs" | awk -v old="$old" '$1 == old && $2 != "Replacing" && $2 != "Deleting" { exit 1 }'
}

# delete_old_csv NAMESPACE OLD_CSV NEW_CSV deletes a CSV that never ran, once its successor is there.
delete_old_csv() (
  expect_csv "$1" "$3" && kube "$1" delete "csv/$2" --ignore-not-found --timeout=5m
)

# await_catalog NAMESPACE NAME waits until OLM is connected to a CatalogSource, and only pods with its image serve it.
await_catalog() (
  namespace=$1 name=$2
  await "the catalog $name" explain_catalogs poll_catalog
)

poll_catalog() {
  state=$(kube "$namespace" get "catalogsource/$name" -o jsonpath='{.status.connectionState.lastObservedState} {.spec.image}') || return 2
  pods=$(kube "$namespace" get pod --selector "olm.catalogSource=$name" \
    -o jsonpath='{range .items[*]}ready={.status.conditions[?(@.type=="Ready")].status} {.spec.initContainers[*].image} {.spec.containers[*].image} {"\n"}{end}') || return 2
  [ "${state%% *}" = READY ] || return 1
  [ -n "$pods" ] && [ -n "${state#* }" ] || return 0
  serving=$(printf '%s\n' "$pods" | grep '^ready=True') && ! printf '%s\n' "$serving" | grep -Fqv -e "${state#* } "
}

explain_catalogs() {
  kube '' get catalogsource --all-namespaces -o go-template='{{range .items}}
    {{- $state := or .status.connectionState.lastObservedState "not connected"}}
    {{- if ne $state "READY"}}CatalogSource {{.metadata.namespace}}/{{.metadata.name}} is {{$state}}. {{or .status.message ""}}{{"\n"}}{{end}}{{end}}' || :
}

# explain_namespace prints all that OLM says is amiss.
explain_namespace() {
  kube "$namespace" get csv --selector '!olm.copiedFrom' -o go-template='{{range .items}}{{$phase := or .status.phase "new"}}
    {{- if ne $phase "Succeeded"}}CSV {{.metadata.name}} is {{$phase}}: {{or .status.message ""}}{{"\n"}}
      {{- range .status.requirementStatus}}{{if ne .status "Present"}}  {{.kind}} {{.name}}: {{.message}}{{"\n"}}{{end}}{{end}}
      {{- $failure := ""}}{{range .status.conditions}}{{if eq .phase "Failed"}}{{$failure = .message}}{{end}}{{end}}
      {{- if and $failure (ne $phase "Failed")}}  Its last failure: {{$failure}}{{"\n"}}{{end}}
    {{- end}}{{end}}' || :
  kube "$namespace" get installplan -o go-template='{{range .items}}{{$phase := or .status.phase "Planning"}}
    {{- if ne $phase "Complete"}}InstallPlan {{.metadata.name}} of {{.spec.clusterServiceVersionNames}} is {{$phase}}.
      {{- $message := .status.message}}{{range .status.conditions}}{{$message = or .message $message}}{{end}} {{or $message ""}}{{"\n"}}
      {{- range .status.plan}}{{if eq .status "UnsupportedResource"}}  OLM cannot create the {{.resource.kind}} {{.resource.name}}.{{"\n"}}{{end}}{{end}}
    {{- end}}{{end}}' || :
  kube "$namespace" get subscription.operators.coreos.com -o go-template='{{range .items}}{{$name := .metadata.name}}
    {{- range .status.conditions}}{{if eq .status "True"}}Subscription {{$name}}: {{.type}}: {{or .message .reason}}{{"\n"}}{{end}}{{end}}{{end}}' || :
  kube "$namespace" get operatorgroup -o go-template='
    {{- if ne (len .items) 1}}The namespace has {{len .items}} OperatorGroups, and OLM needs exactly one.{{"\n"}}{{end}}' || :
  explain_catalogs
}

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

# approve_plan NAMESPACE CSV... approves the InstallPlan that holds these CSVs and no others, and
# waits until it is carried out. It deletes any other plan that waits, since OLM never renews one.
approve_plan() (
  follow_plan approve "$@"
)

# await_plan NAMESPACE CSV... waits until OLM has created these CSVs by itself. It deletes any plan
# that waits for approval, since OLM never renews one.
await_plan() (
  follow_plan watch "$@"
)

follow_plan() {
  role=$1 namespace=$2 deletions=0 next_deletion=0
  shift 2
  expect_operator_group "$namespace" && await "the InstallPlan of $*" explain_namespace poll_plan "$@"
}

poll_plan() {
  read_csvs || return 2
  phases=$(for csv; do phase_of "$csv"; done | sort -u)
  [ "$phases" != Passed ] || return 0
  read_plans "$@" || return 2
  latest=$(printf '%s\n' "$plans" | awk '$3 == "exact" && $2 != "RequiresApproval" { phase = $2 } END { print phase }')
  case $latest:$phases in
  Installing:* | Planning:*) return 1 ;;
  Failed:*) [ -n "$(waiting_plans exact)" ] || return 2 ;;
  *Absent*) ;;
  *) return 0 ;;
  esac

  stale=$(waiting_plans other) due=$(waiting_plans exact)
  if [ "$role" = watch ]; then stale="$stale${stale:+${due:+ }}$due" due=''; fi
  if [ -n "$stale" ]; then
    [ -n "$due" ] || [ "$polls" -ge "$next_deletion" ] || return 1
    if [ -z "$due" ] && [ "$deletions" -ge 4 ]; then
      show explain_namespace
      [ "$role" = approve ] || stop "OLM asks for approval, and the plan expects it to install $* by itself. Plan again."
      stop "OLM keeps offering something else than $*. If a catalog has just changed, try again in five minutes; otherwise plan again."
    fi
    deletions=$((deletions + 1))
    next_deletion=$((polls + 5 * deletions))
  fi
  for plan in $stale; do
    kube "$namespace" delete "installplan/$plan" --ignore-not-found || return 2
  done
  for plan in $due; do
    kube "$namespace" patch "installplan/$plan" --type merge --patch '{"spec":{"approved":true}}' || return 2
  done
  [ -z "$stale$due" ] || return 1
  if [ $((polls % 10)) -eq 1 ]; then wake_olm || return 2; fi
  ! resolution_fails || return 2
  return 1
}

# read_plans CSV... notes each InstallPlan, oldest first: its name, its phase, whether it holds
# exactly these CSVs, and its own.
read_plans() {
  plans=$(kube "$namespace" get installplan --sort-by .metadata.creationTimestamp -o go-template='{{range .items}}
    {{- $phase := or .status.phase "Planning"}}
    {{- if and .spec.approved (eq $phase "RequiresApproval")}}{{$phase = "Installing"}}{{end}}
    {{- .metadata.name}} {{$phase}} ?{{range .spec.clusterServiceVersionNames}} {{.}}{{end}}{{"\n"}}{{end}}') &&
    plans=$(printf '%s\n' "$plans" | awk -v wanted=" $* " -v count=$# 'NF {
      $3 = (NF - 3 == count ? "exact" : "other")
      for (i = 4; i <= NF; i++) if (index(wanted, " " $i " ") == 0) $3 = "other"
      print
    }')
}

waiting_plans() {
  printf '%s\n' "$plans" | awk -v kind="$1" '$2 == "RequiresApproval" && $3 == kind { print $1 }'
}

# wake_olm has OLM resolve the namespace. Once a CSV has gone, that can otherwise take 15 minutes.
wake_olm() {
  subscription=$(kube "$namespace" get subscription.operators.coreos.com -o jsonpath='{.items[0].metadata.name}' --ignore-not-found) &&
    kube "$namespace" annotate "subscription.operators.coreos.com/$subscription" --overwrite "olmsim/woken=$(date +%s).$polls" >/dev/null
}

# A catalog that OLM cannot reach does not count here, since its pod may take minutes to start.
resolution_fails() {
  kube "$namespace" get subscription.operators.coreos.com \
    -o jsonpath='{range .items[*].status.conditions[?(@.status=="True")]}{.type} {.reason} {end}' |
    grep -q -e ConstraintsNotSatisfiable -e BundleUnpackFailed
}

# delete_waiting_plans NAMESPACE [CSV...] deletes the InstallPlans that wait for approval of exactly
# these CSVs, or with none given, of any.
delete_waiting_plans() (
  namespace=$1 kind=exact
  shift
  [ $# -gt 0 ] || kind=other
  read_plans "$@" || exit
  for plan in $(waiting_plans "$kind"); do
    kube "$namespace" delete "installplan/$plan" --ignore-not-found || exit
  done
)

# if_waiting NAMESPACE PLAN ARGUMENT... runs kubectl, if an InstallPlan still waits for approval.
if_waiting() (
  namespace=$1 plan=$2
  shift 2
  approved=$(kube "$namespace" get "installplan/$plan" --ignore-not-found -o go-template='{{.spec.approved}}') || exit
  [ "$approved" != false ] || kube "$namespace" "$@"
)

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

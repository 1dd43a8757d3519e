# shellcheck shell=sh

# approve_plan NAMESPACE CSV... approves the InstallPlan that holds these CSVs and no others, and
# waits until it is carried out. It deletes a plan that waits in its place, since OLM never renews one.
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
  read_plans "$@" && read_subscriptions || return 2
  latest=$(printf '%s\n' "$plans" | awk '$3 == "exact" && $2 != "RequiresApproval" { phase = $2 } END { print phase }')
  case $latest:$phases in
  Installing:* | Planning:*) return 1 ;;
  Failed:*) [ -n "$(waiting_plans exact)" ] || return 2 ;;
  *Absent*) ;;
  *) return 0 ;;
  esac

  stale=$(waiting_plans other) due=$(waiting_plans exact)
  if [ "$role" = watch ]; then stale="$stale${stale:+${due:+ }}$due" due=''; fi
  # Beside the plan that is due, another is in nobody's way.
  [ -z "$due" ] || stale=''
  stale=$(for plan in $stale; do is_needed "$plan" || echo "$plan"; done)
  if [ -n "$stale" ]; then
    [ "$polls" -ge "$next_deletion" ] || return 1
    if [ "$deletions" -ge 4 ]; then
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

# is_needed PLAN tests whether a Subscription would be left with no status, and its CSV an orphan, if a
# plan were deleted. That is so for the plan that made it, and for its plan until it has seen its CSV.
is_needed() {
  printf '%s\n' "$subscriptions" | {
    while next_subscription; do
      [ "$sub_maker" != "$1" ] || exit 0
      if [ "$sub_plan" = "$1" ] && [ "$sub_current" != "$sub_installed" ] && has_csv "$sub_current"; then exit 0; fi
    done
    exit 1
  }
}

# wake_olm has OLM resolve the namespace. Once a CSV has gone, that can otherwise take 15 minutes.
wake_olm() {
  subscription=$(kube "$namespace" get subscription.operators.coreos.com -o jsonpath='{.items[0].metadata.name}' --ignore-not-found) &&
    kube "$namespace" annotate "subscription.operators.coreos.com/$subscription" --overwrite "olmsim/woken=$(date +%s).$polls" >/dev/null
}

# A catalog that OLM cannot reach does not count here, since its pod may take minutes to start.
# Nor does an old failure, which stays until OLM has unpacked the bundles that it has since chosen.
resolution_fails() {
  kube "$namespace" get subscription.operators.coreos.com \
    -o jsonpath='{range .items[*].status.conditions[?(@.status=="True")]}{.type} {.reason} {end}' |
    grep -v BundleUnpacking | grep -q -e ConstraintsNotSatisfiable -e BundleUnpackFailed
}

# delete_waiting_plans NAMESPACE [CSV...] deletes the InstallPlans that wait for approval of exactly
# these CSVs, or with none given, of any.
delete_waiting_plans() (
  namespace=$1 kind=exact
  shift
  [ $# -gt 0 ] || kind=other
  read_csvs && read_plans "$@" && read_subscriptions || exit
  for plan in $(waiting_plans "$kind"); do
    is_needed "$plan" || kube "$namespace" delete "installplan/$plan" --ignore-not-found || exit
  done
)

# if_spare NAMESPACE PLAN ARGUMENT... runs kubectl, if an InstallPlan still waits for approval and no Subscription needs it.
if_spare() (
  namespace=$1 plan=$2
  shift 2
  read_csvs && read_subscriptions || exit
  approved=$(kube "$namespace" get "installplan/$plan" --ignore-not-found -o go-template='{{.spec.approved}}') || exit
  [ "$approved" != false ] || is_needed "$plan" || kube "$namespace" "$@"
)

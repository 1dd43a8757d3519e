# shellcheck shell=sh

# expect_namespace NAMESPACE stops unless the cluster has it.
expect_namespace() (
  [ -z "$1" ] || kube '' get "namespace/$1" -o name >/dev/null || stop "cannot read the namespace $1. Is this the cluster that was diagnosed?"
)

read_namespace() {
  read_csvs && read_plans '' && read_subscriptions
}

# plan_is PLAN PHASE tests the phase that read_plans has seen.
plan_is() {
  printf '%s\n' "$plans" | awk -v plan="$1" -v phase="$2" '$1 == plan && $2 == phase { found = 1 } END { exit !found }'
}

# release_of prints the CSV that the Subscription just read stands at: the one that OLM has chosen,
# or the one before while a plan waits for approval. It prints nothing if that CSV is not there.
release_of() {
  if has_csv "$sub_current"; then
    echo "$sub_current"
  elif plan_is "$sub_plan" RequiresApproval && has_csv "$sub_installed"; then
    echo "$sub_installed"
  fi
}

# recovery NAMESPACE PACKAGE CSV... prints why an operator must be left alone, if it must: it runs,
# or it is at a release that the diagnosis did not know. The CSVs are those that it did.
recovery() (
  namespace=$1 package=$2
  shift 2
  read_namespace || stop "cannot read $namespace."
  printf '%s\n' "$subscriptions" | while next_subscription; do
    release=$(release_of)
    if [ "$sub_package" != "$package" ] || [ -z "$release" ]; then
      continue
    elif [ "$(phase_of "$release")" = Succeeded ]; then
      echo "$release has succeeded, so there is nothing to change."
    elif ! among "$release" "$*"; then
      echo "OLM has gone on to $release since the diagnosis, so nothing is changed."
    fi
  done
)

# expect_failing NAMESPACE CSV... stops if one of the CSVs has succeeded.
expect_failing() (
  namespace=$1
  shift
  read_csvs || stop 'cannot read the CSVs.'
  for csv; do
    [ "$(phase_of "$csv")" != Succeeded ] || stop "$csv has succeeded since the diagnosis. Diagnose again."
  done
)

# expect_unmoved NAMESPACE SUBSCRIPTION CURRENT INSTALLED FAILING... stops if a Subscription is still
# there and has installed another CSV than these two, or if one of the failing CSVs has succeeded.
expect_unmoved() (
  namespace=$1 name=$2 known="$3 $4"
  shift 4
  read_subscriptions || stop 'cannot read the Subscriptions.'
  printf '%s\n' "$subscriptions" | while next_subscription; do
    [ "$sub_name" = "$name" ] || continue
    [ -z "$sub_installed" ] || among "$sub_installed" "$known" || stop "the Subscription $name has gone on to $sub_installed. Diagnose again."
    expect_failing "$namespace" "$@" || exit
  done
)

# await_plans_at_rest NAMESPACE CSV... waits until no InstallPlan is creating one of some CSVs that
# no Subscription names. It would put that back.
await_plans_at_rest() (
  namespace=$1
  shift
  await 'the InstallPlans to end' explain_namespace poll_plans_at_rest "$@"
)

poll_plans_at_rest() {
  read_plans '' && read_subscriptions || return 2
  named=$(printf '%s\n' "$subscriptions" | while next_subscription; do printf '%s ' "$sub_current"; done)
  installing=$(printf '%s\n' "$plans" | awk '$2 == "Installing" { for (i = 4; i <= NF; i++) printf "%s ", $i }')
  for csv; do
    if among "$csv" "$installing" && ! among "$csv" "$named"; then return 1; fi
  done
}

# await_gone NAMESPACE CSV waits until OLM has deleted a CSV.
await_gone() (
  namespace=$1
  await "$2 to be replaced" explain_namespace gone "$1" "$2"
)

# await_release NAMESPACE SUBSCRIPTION CSV BEFORE waits until a Subscription has installed a CSV, or has
# gone past it. BEFORE is the one that it had installed, and may be empty.
await_release() (
  role=watch namespace=$1 name=$2 csv=$3 before=$4
  await "$csv to be installed" explain_namespace poll_release
)

# approve_release NAMESPACE SUBSCRIPTION CSV BEFORE [JUDGED...] is await_release, but approves the
# Subscription's InstallPlan for that CSV. If CSVs were judged, it approves no plan with any other.
approve_release() (
  role=approve namespace=$1 name=$2 csv=$3 before=$4
  shift 4
  judged=$*
  await "$csv to be installed" explain_namespace poll_release
)

poll_release() {
  read_namespace || return 2
  next_subscription <<END || return 2
$(printf '%s\n' "$subscriptions" | awk -F '|' -v name="$name" '$1 == name')
END
  if [ "$sub_installed" != "$before" ] && has_csv "$sub_installed"; then return 0; fi
  if [ "$sub_current" != "$csv" ]; then
    if [ $((polls % 10)) -eq 5 ]; then wake_olm || return 2; fi
  elif plan_is "$sub_plan" Failed; then
    return 2
  elif [ "$role" = approve ] && plan_is "$sub_plan" RequiresApproval; then
    for held in $(printf '%s\n' "$plans" | awk -v plan="$sub_plan" '$1 == plan { for (i = 4; i <= NF; i++) print $i }'); do
      [ -z "${judged-}" ] || among "$held" "$judged" ||
        stop "the InstallPlan $sub_plan also holds $held, which was not judged. Approve it yourself if that is sound: $csv waits for it."
    done
    kube "$namespace" patch "installplan/$sub_plan" --type merge --patch '{"spec":{"approved":true}}' || return 2
  fi
  return 1
}

# await_mended NAMESPACE PACKAGES REPLACED EXCUSED waits until the packages run, the replaced CSVs are gone,
# and nothing else is amiss but the excused CSVs, Subscriptions and conditions. Each is a list of names.
await_mended() (
  namespace=$1 packages=$2 replaced=$3 excused=$4
  await "the problem to be gone" explain_amiss poll_mended
)

poll_mended() {
  read_namespace && groups=$(kube "$namespace" get operatorgroup -o go-template='{{len .items}}') || return 2
  amiss=$(list_amiss)
  [ -n "$amiss" ] || return 0
  if [ -n "$subscriptions" ] && [ $((polls % 10)) -eq 5 ]; then wake_olm || return 2; fi
  case $amiss in *' is Failed.'*) return 2 ;; esac
  return 1
}

list_amiss() {
  [ "$groups" = 1 ] || [ -z "$csvs$subscriptions" ] || echo 'OLM needs exactly one OperatorGroup.'
  printf '%s\n' "$csvs" | while read -r csv phase _; do
    if among "$csv" "$replaced"; then
      echo "The CSV $csv is still there."
    elif [ -n "$csv" ] && [ "$phase" != Succeeded ] && ! among "$csv" "$excused"; then
      echo "The CSV $csv is ${phase:-new}."
    fi
  done
  printf '%s\n' "$subscriptions" | while next_subscription; do
    for condition in ResolutionFailed BundleUnpackFailed; do
      if among "$condition" "$sub_conditions" && ! among "$condition" "$excused"; then echo "The Subscription $sub_name says $condition."; fi
    done
    if [ -n "$(release_of)" ] || among "$sub_name" "$excused"; then continue; fi
    if among "$sub_package" "$packages" || ! plan_is "$sub_plan" RequiresApproval; then echo "The Subscription $sub_name has no CSV."; fi
  done
  for package in $packages; do
    subscribed "$namespace" "$package" || echo "There is no Subscription to $package."
  done
}

explain_amiss() {
  printf '%s\n' "${amiss-}"
  explain_namespace
}

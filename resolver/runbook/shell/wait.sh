# shellcheck shell=sh
# A runbook gets those paragraphs of these files that it needs. Each has one function.
#
# A function that a step calls has a subshell for its body, so that it can end itself with exit and
# leave a terminal open. A poll runs in its caller's shell, and keeps its state in variables there.
# Nothing relies on set -e, or minds it. Indent with spaces: a pasted tab asks for completion.

# stop MESSAGE ends the function that a step has called.
stop() {
  printf 'Stopped: %s\n' "$1" >&2
  exit 1
}

# refuse MESSAGE is a step that cannot be taken.
refuse() (
  stop "$1"
)

# kube NAMESPACE ARGUMENT... runs kubectl. An empty namespace is the current one, or none.
kube() {
  kubectl --request-timeout=60s --namespace "$@"
}

# among WORD LIST tests whether a list, with spaces between its words, has a word.
among() {
  case " $2 " in *" $1 "*) [ -n "$1" ] ;; *) return 1 ;; esac
}

# show EXPLAIN runs a function that quotes the cluster, and keeps control characters from the terminal.
show() {
  "$1" 2>&1 | tr -d '\000-\010\013-\037\177' >&2
}

# await WHAT EXPLAIN POLL... repeats a poll, which returns 0 for done, 1 for not yet, and 2 for
# failing. It gives up when the time is up, or after 30 failing polls in a row. Then, and now and
# again in a long wait, it shows what EXPLAIN prints.
await() {
  what=$1 explain=$2 polls=0 failing=0
  shift 2
  seconds=${timeout_seconds:-${OLMSIM_TIMEOUT:-900}}
  case $seconds in *[!0-9]* | 0?*) stop "a timeout is a number of seconds, and $seconds is not." ;; esac
  deadline=$(($(date +%s) + seconds))
  while :; do
    answer=0
    "$@" || answer=$?
    case $answer in
    0) return 0 ;;
    1) failing=0 ;;
    *) failing=$((failing + 1)) ;;
    esac
    if [ "$failing" -ge 30 ]; then
      show "$explain"
      stop "something keeps failing in the wait for $what."
    elif [ "$(date +%s)" -ge "$deadline" ]; then
      show "$explain"
      stop "waited $seconds seconds for $what."
    elif [ "$polls" -eq 0 ]; then
      printf 'Waiting for %s\n' "$what"
    elif [ $((polls % 150)) -eq 45 ]; then
      printf 'Still waiting for %s\n' "$what"
      show "$explain"
    fi
    polls=$((polls + 1))
    sleep "${OLMSIM_POLL:-2}" || stop 'OLMSIM_POLL is a number of seconds.'
  done
}

# progress ROUTE BUNDLE reads lines of installed bundles and their states. It prints the bundle's
# state, or Absent, or Passed where a later one of its route is there. While the one before it is
# there too, Succeeded counts as Installing.
progress() {
  { printf '%s\n' "${routes-}" && cat; } | awk -v route="$1:" -v bundle="$2" '
    $1 == route {
      for (i = 2; i <= NF; i++) if ($i == bundle) {
        if (i > 2) before[$(i - 1)] = 1
        while (++i <= NF) later[$i] = 1
      }
    }
    $1 == bundle { state = (NF > 1 ? $2 : "Pending") }
    $1 in before { lingers = 1 }
    $1 in later { passed = 1 }
    END {
      if (state == "Succeeded" && lingers) state = "Installing"
      print (passed ? "Passed" : state == "" ? "Absent" : state)
    }'
}

# shellcheck shell=sh

# find_object NAMESPACE RESOURCE FIELD VALUE prints the one object that has that value.
find_object() (
  objects=$(kube "$1" get "$2" -o jsonpath="{range .items[*]}{.metadata.name} {.$3}{'\\n'}{end}") || exit
  names=$(printf '%s\n' "$objects" | while read -r name value; do
    if [ "$value" = "$4" ]; then echo "$name"; fi
  done)
  case $names in
  '') stop "no $2 has $3 $4." ;;
  *[[:space:]]*) stop "more than one $2 has $3 $4." ;;
  esac
  echo "$2/$names"
)

# field_is NAMESPACE OBJECT FIELD VALUE... tests a field, and leaves what it found in $actual.
field_is() {
  [ -n "$2" ] || stop 'the object of this step was not found.'
  actual=$(kube "$1" get "$2" -o jsonpath="{.$3}") || stop "cannot read $2."
  shift 3
  for value; do
    if [ "$actual" = "$value" ]; then return 0; fi
  done
  return 1
}

# expect_field NAMESPACE OBJECT FIELD VALUE... stops unless a field has one of the values.
expect_field() (
  field_is "$@" || stop "$3 of $2 is '$actual', and the plan expects '$4'."
)

# expect_image_for NAMESPACE OBJECT FIELD MINOR... stops unless the tag of an image has one of the minors.
expect_image_for() (
  field_is "$1" "$2" "$3" || :
  shift 3
  for minor; do
    case ${actual##*/}. in *[!0-9]"$minor"[!0-9]*) exit 0 ;; esac
  done
  stop "the image is $actual, and the plan expects one for $1."
)

# await_new_image NAMESPACE OBJECT FIELD MINOR waits until the cluster has moved a catalog off the image for a minor.
await_new_image() (
  await "the cluster to switch $2" explain_image poll_image "$@"
)

poll_image() {
  field_is "$1" "$2" "$3" || :
  case $actual in *:"$4" | *:v"$4") return 2 ;; esac
}

explain_image() {
  printf 'Its image is still %s. If it does not switch with the cluster, set the image yourself, or plan with --catalog-switch NAME=manual.\n' "$actual"
}

# set_field NAMESPACE OBJECT FIELD VALUE [unless LATER...] sets a field, unless it has that value or one
# that a later step gives it. An empty value removes the field. A list of channels is given as JSON.
set_field() (
  where=$1 object=$2 field=$3 wanted=$4
  shift $(($# > 4 ? 5 : 4))
  if field_is "$where" "$object" "$field" "$wanted" "$@"; then exit 0; fi
  case $field:$wanted in
  "$field":) patch=null ;;
  spec.source.catalog.channels:*) patch=$wanted ;;
  *) patch=\"$(printf '%s\n' "$wanted" | sed 's/["\]/\\&/g')\" ;;
  esac
  path=.$field
  while [ -n "$path" ]; do
    patch="{\"${path##*.}\":$patch}" path=${path%.*}
  done
  printf "Changing %s from '%s' to '%s'\n" "$field" "$actual" "$wanted"
  kube "$where" patch "$object" --type merge --patch "$patch"
)

# migrated CRD VERSION... tests that none of some versions is among a CRD's storedVersions.
migrated() (
  stored=$(kube '' get "crd/$1" --ignore-not-found -o jsonpath='{.status.storedVersions[*]}') || exit
  shift
  for version; do
    if among "$version" "$stored"; then exit 1; fi
  done
)

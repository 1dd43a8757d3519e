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

# migrate_crd CRD STORAGE VERSION... takes versions out of a CRD's storedVersions. It first rewrites
# every resource in the storage version. If that is among the versions, STORAGE takes its place.
migrate_crd() (
  crd=$1 fallback=$2
  shift 2
  stored=$(kube '' get "crd/$crd" --ignore-not-found -o jsonpath='{.status.storedVersions[*]}') || exit
  storage=$(kube '' get "crd/$crd" --ignore-not-found -o jsonpath='{.spec.versions[?(@.storage==true)].name}') || exit
  needed=''
  for version; do
    case " $stored " in *" $version "*) needed=yes ;; esac
  done
  [ -n "$needed" ] || exit 0
  case " $* " in *" $storage "*)
    [ -n "$fallback" ] || stop "$crd stores new resources as $storage, which the next release drops."
    storage=$fallback
    patch=$(kube '' get "crd/$crd" -o go-template='[{{range $i, $v := .spec.versions}}{{if $i}},{{end}}
      {"op":"add","path":"/spec/versions/{{$i}}/storage","value":{{eq $v.name "'"$storage"'"}}}{{end}}]') || exit
    kube '' patch "crd/$crd" --type json --patch "$patch" || exit
    sleep 10 # Every API server must have taken up the change, and none reports when it has.
    ;;
  esac
  await "the resources of $crd to be rewritten" true poll_rewrite
  kube '' patch "crd/$crd" --subresource status --type merge --patch "{\"status\":{\"storedVersions\":[\"$storage\"]}}"
)

# An empty patch has the API server store a resource anew, and cannot undo anyone's change.
poll_rewrite() {
  resources=$(kube '' get "$crd" --all-namespaces -o name) || return 2
  [ -n "$resources" ] || return 0
  resources=$(kube '' get "$crd" --all-namespaces -o json) || return 2
  printf '%s\n' "$resources" | kube '' patch --filename - --type merge --patch '{}' >/dev/null || return 2
}

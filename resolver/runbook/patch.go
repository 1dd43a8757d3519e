package runbook

import (
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
)

// A member is a value in JSON, and the keys that lead to it.
type member struct {
	path []string
	json string
}

// text returns a member of the top level. It is left out if the value is empty.
func text(key, value string) member {
	if value == "" {
		return member{}
	}
	return member{[]string{key}, kubectl.JSON(value)}
}

// removal returns a member that takes a field away in a merge patch.
func removal(path ...string) member { return member{path, "null"} }

func (s setting) member() member {
	path := strings.Split(s.field, ".")
	switch {
	case s.value == "":
		return removal(path...)
	case s.isJSON:
		return member{path, s.value}
	}
	return member{path, kubectl.JSON(s.value)}
}

// objectOf returns the JSON object that has some members. Of two with one path, it has the later.
func objectOf(members ...member) string {
	members = group.Filter(members, func(m member) bool { return len(m.path) > 0 })
	var pairs []string
	for _, under := range group.By(members, func(m member) string { return m.path[0] }) {
		last := under[len(under)-1]
		value := last.json
		if len(last.path) > 1 {
			value = objectOf(group.Map(under, func(m member) member { return member{m.path[1:], m.json} })...)
		}
		pairs = append(pairs, kubectl.JSON(last.path[0])+":"+value)
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

// patchCommand makes some settings of one object at once, and keeps the rest of it.
func patchCommand(settings ...setting) string {
	return settings[0].run("patch", "--type", "merge", "-p", objectOf(group.Map(settings, setting.member)...))
}

package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// API is a Kubernetes group, version and kind. The core group is "".
type API struct {
	Group, Version, Kind string
}

// ParseAPI reads GROUP/VERSION/KIND, or VERSION/KIND for the core group.
func ParseAPI(s string) (API, error) {
	switch parts := strings.Split(s, "/"); {
	case slices.Contains(parts, "") || strings.ContainsAny(s, " \t,"):
	case len(parts) == 3:
		return API{parts[0], parts[1], parts[2]}, nil
	case len(parts) == 2 && parts[0] == "v1":
		return API{"", parts[0], parts[1]}, nil
	}
	return API{}, fmt.Errorf("%q is not an API: write GROUP/VERSION/KIND, such as monitoring.coreos.com/v1/ServiceMonitor", s)
}

// APIOf returns the API of an object with the given apiVersion and kind.
func APIOf(apiVersion, kind string) API {
	if group, version, ok := strings.Cut(apiVersion, "/"); ok {
		return API{group, version, kind}
	}
	return API{"", apiVersion, kind}
}

// GroupVersion is the apiVersion of the API's objects.
func (a API) GroupVersion() string {
	if a.Group == "" {
		return a.Version
	}
	return a.Group + "/" + a.Version
}

func (a API) String() string { return a.GroupVersion() + "/" + a.Kind }

// MarshalText implements encoding.TextMarshaler.
func (a API) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *API) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAPI(string(text))
	return err
}

package cluster

import (
	"errors"
	"fmt"
	"strings"

	"github.com/blang/semver/v4"
)

// CutCatalog splits off the "CATALOG:" that a subscription or a bundle may start with.
func CutCatalog(text string) (catalogName, rest string) {
	if name, rest, ok := strings.Cut(text, ":"); ok && !strings.ContainsAny(name, "/@=") {
		return name, rest
	}
	return "", text
}

// ParseSubscription reads [CATALOG:]PKG[/CHANNEL][@CSV].
func ParseSubscription(text string) (Subscription, error) {
	catalogName, rest := CutCatalog(text)
	rest, start, pinned := strings.Cut(rest, "@")
	pkg, channel, _ := strings.Cut(rest, "/")
	if pkg == "" || pinned && start == "" {
		return Subscription{}, errors.New("write [CATALOG:]PKG[/CHANNEL][@CSV]")
	}
	return Subscription{Package: pkg, Channel: channel, Catalog: catalogName, StartingCSV: start, Typed: true}, nil
}

// Extension returns what asks OLM v1 for the same. The channel may be a list with commas.
func (s Subscription) Extension() (Extension, error) {
	channels := strings.FieldsFunc(s.Channel, func(r rune) bool { return r == ',' })
	e := Extension{Package: s.Package, Namespace: s.Namespace, Channels: channels, Typed: s.Typed}
	if s.Catalog != "" {
		e.Catalogs = []string{s.Catalog}
	}
	if s.StartingCSV != "" {
		return e, errors.New("OLM v1 has no startingCSV: give a version")
	}
	return e, nil
}

// ParseInstalled reads [CATALOG:]BUNDLE[=PKG@VERSION].
func ParseInstalled(text string) (Installed, error) {
	installed := Installed{Typed: true}
	catalogName, rest := CutCatalog(text)
	name, identity, identified := strings.Cut(rest, "=")
	installed.Catalog, installed.Bundle = catalogName, name
	valid := name != ""
	if identified {
		pkg, version, _ := strings.Cut(identity, "@")
		installed.Package, installed.Version = pkg, strings.TrimPrefix(version, "v")
		_, err := semver.Parse(installed.Version)
		valid = valid && pkg != "" && err == nil
	}
	if !valid {
		return installed, fmt.Errorf("%q is not an installed bundle: write [CATALOG:]BUNDLE, or BUNDLE=PKG@MAJOR.MINOR.PATCH", text)
	}
	return installed, nil
}

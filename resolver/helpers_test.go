package resolver

import (
	"testing"

	"github.com/olmsim/olmsim/resolver/worldtest"
)

func world(t testing.TB, spec string) *Resolver { return New(worldtest.Catalogs(t, spec)...) }

func ask(t testing.TB, r *Resolver, words string) Request {
	t.Helper()
	return RequestOf(worldtest.Request(t, r.engine.Catalogs, words))
}

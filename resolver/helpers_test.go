package resolver

import (
	"testing"

	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

func world(t testing.TB, spec string) *lifecycle.Engine {
	return Input{Catalogs: worldtest.Catalogs(t, spec)}.engine(t.Context())
}

func ask(t testing.TB, e *lifecycle.Engine, words string) bind.Request {
	t.Helper()
	return worldtest.Request(t, e.Catalogs, words)
}

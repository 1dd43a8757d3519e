package check

import (
	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/memo"
	"github.com/olmsim/olmsim/resolver/check/internal/crdvalidation"
	"github.com/olmsim/olmsim/resolver/check/internal/validators"
	"github.com/olmsim/olmsim/resolver/fit"
)

// A library remembers what has been worked out about one package, for all the targets and their bases.
type library struct {
	fit.Library
	validator  *crdvalidation.Validator
	complaints memo.Map[*fit.Manifests, []validators.Complaint]
	standings  map[*target]map[*catalog.Bundle]standing
}

func newLibrary() *library {
	return &library{
		validator: crdvalidation.New(),
		standings: map[*target]map[*catalog.Bundle]standing{},
	}
}

// A release is a bundle with what its manifests hold.
type release struct {
	*catalog.Bundle
	objects *fit.Manifests
}

func (l *library) release(b *catalog.Bundle) release { return release{b, l.Manifests(b)} }

package check

import (
	"golang.org/x/sync/semaphore"

	"github.com/olmsim/olmsim/catalog"
)

// leastBudget lets packages of an ordinary size be checked on every core.
const leastBudget = 16 << 20

// A memoryBudget keeps the largest packages from being checked all at once. Memory then follows the
// largest package, and not the number of cores.
type memoryBudget struct {
	*semaphore.Weighted
	// sizes has the bytes of each package's manifests, roughly.
	sizes map[string]int64
}

func newMemoryBudget(targets []Target) memoryBudget {
	sizes := map[string]int64{}
	budget := int64(leastBudget)
	for _, t := range targets {
		for _, c := range t.Catalogs {
			for _, pkg := range c.Packages {
				sizes[pkg.Name] = max(sizes[pkg.Name], sizeOfManifests(pkg))
				budget = max(budget, 2*sizes[pkg.Name])
			}
		}
	}
	return memoryBudget{semaphore.NewWeighted(budget), sizes}
}

func sizeOfManifests(pkg *catalog.Package) (size int64) {
	const expansion = 4
	for _, b := range pkg.Bundles {
		for _, m := range b.Manifests {
			size += int64(len(m.Content) + expansion*len(m.Compressed))
			if m.Stored != nil {
				size += expansion * m.Stored.Size()
			}
		}
	}
	return size
}

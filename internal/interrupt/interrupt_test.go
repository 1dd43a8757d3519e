package interrupt

import (
	"context"
	"errors"
	"testing"
)

func TestRunReturnsTheCause(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("enough")
	steps := 0
	_, err := Run(func() int {
		for ; ; steps++ {
			Check(ctx)
			if steps == 2 {
				cancel(cause)
			}
		}
	})
	if !errors.Is(err, cause) || steps != 3 {
		t.Errorf("stopped after %d steps with %v", steps, err)
	}
}

func TestOtherPanicsPassThrough(t *testing.T) {
	defer func() {
		if got := recover(); got != "bug" {
			t.Errorf("recovered %v", got)
		}
	}()
	_, _ = Run(func() int { panic("bug") })
}

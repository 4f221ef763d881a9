package sleep

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestASleepEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		interrupted := errors.New("interrupted")
		start := time.Now()

		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, interrupted)
		defer cancel()

		err := For(ctx, time.Second)
		if err != nil || time.Since(start) != time.Second {
			t.Errorf("a short sleep returned %v after %s", err, time.Since(start))
		}

		err = For(ctx, time.Hour)
		if !errors.Is(err, interrupted) || time.Since(start) != time.Minute {
			t.Errorf("a long sleep returned %v after %s", err, time.Since(start))
		}
	})
}

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

type result struct {
	testing.TB
	code           int
	stdout, stderr string
	// writes are those to the cluster.
	writes []string
}

func (r result) String() string { return fmt.Sprintf("exit %d\n%s%s", r.code, r.stderr, r.stdout) }

func (r result) has(parts ...string) result {
	r.Helper()

	for _, part := range parts {
		if !strings.Contains(r.stdout+r.stderr, part) {
			r.Errorf("the output lacks %q:\n%s", part, r)
		}
	}

	return r
}

func (r result) lacks(parts ...string) result {
	r.Helper()

	for _, part := range parts {
		if strings.Contains(r.stdout+r.stderr, part) {
			r.Errorf("the output has %q:\n%s", part, r)
		}
	}

	return r
}

func (r result) exits(code int) result {
	r.Helper()

	if r.code != code {
		r.Fatalf("want exit %d, got %s", code, r)
	}

	return r
}

func (r result) writesNothing() result {
	r.Helper()

	if len(r.writes) > 0 {
		r.Errorf("it wrote %q:\n%s", r.writes, r)
	}

	return r
}

func decode[T any](r result) (value T) {
	r.Helper()

	if err := json.Unmarshal([]byte(r.stdout), &value); err != nil {
		r.Fatalf("%v:\n%s", err, r)
	}

	return value
}

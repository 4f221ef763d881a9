package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestEvidenceOverTheLimitIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.json")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, evidence.MaxSize+1)); err != nil {
		t.Fatal(err)
	}

	var stderr strings.Builder

	env := Env{Stdout: io.Discard, Stderr: &stderr, Getenv: func(string) string { return "" }}

	code := Run(t.Context(), []string{"doctor", "--from", path}, env)
	if code != exitFailed || !strings.Contains(stderr.String(), "is larger than 128 MiB") {
		t.Errorf("it exited with %d: %s", code, &stderr)
	}
}

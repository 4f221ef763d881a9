package gitops

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// lock waits until no other run works in a directory that exists, and keeps others out until unlock is called.
// The system frees the lock of a run that is killed, and no file is left for Git to see.
func lock(ctx context.Context, dir string) (unlock func(), err error) {
	held := flock.New(dir, flock.SetFlag(os.O_RDONLY))

	if runtime.GOOS == "windows" { // which locks only files
		absolute, err := filepath.Abs(dir)
		if err != nil {
			return nil, writeError(dir, err)
		}

		name := fmt.Sprintf("vsphere-install-%x.lock", sha256.Sum256([]byte(strings.ToLower(absolute))))
		held = flock.New(filepath.Join(os.TempDir(), name))
	}

	_, err = held.TryLockContext(ctx, 20*time.Millisecond)
	if err != nil {
		return nil, writeError(dir, err)
	}

	return func() { _ = held.Unlock() }, nil // the end of the process unlocks it too
}

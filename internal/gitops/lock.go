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

const lockRetryDelay = 20 * time.Millisecond

// lock waits until no other run works in a directory that exists, and keeps others out until unlock is called.
// The system frees the lock of a run that is killed, and no file is left for Git to see.
func lock(ctx context.Context, dir string) (unlock func(), err error) {
	dirLock, err := lockFor(dir)
	if err != nil {
		return nil, writeError(dir, err)
	}

	if _, err := dirLock.TryLockContext(ctx, lockRetryDelay); err != nil {
		return nil, writeError(dir, err)
	}

	// A failure to unlock does no harm, since the end of the process unlocks too.
	return func() { _ = dirLock.Unlock() }, nil
}

// lockFor returns a lock on the directory itself. Windows locks only files, so there a temporary file stands for it.
func lockFor(dir string) (*flock.Flock, error) {
	if runtime.GOOS != "windows" {
		return flock.New(dir, flock.SetFlag(os.O_RDONLY)), nil
	}

	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}

	name := fmt.Sprintf("vsphere-install-%x.lock", sha256.Sum256([]byte(strings.ToLower(absolute))))

	return flock.New(filepath.Join(os.TempDir(), name)), nil
}

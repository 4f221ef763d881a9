// Package yamlfile reads files as people save them, within limits that keep hostile ones harmless.
package yamlfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// MaxSize is the largest file that a user writes by hand.
const MaxSize = 4 << 20

// Read returns the bytes of a file of at most limit bytes.
func Read(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) && Exists(path) {
		// This is not fs.ErrNotExist, since callers take that for an optional file that was left out.
		return nil, problem.New("cannot read %s: it is a link that leads nowhere", path)
	}

	if err != nil {
		return nil, readError(path, err)
	}
	defer file.Close()

	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return ReadFrom(file, path, limit)
	}

	expectedSize := int(min(info.Size(), int64(limit)))

	return readUpTo(file, path, limit, expectedSize)
}

// Exists reports whether something has that name, even if it cannot be read or is a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)

	return !errors.Is(err, fs.ErrNotExist)
}

// ReadFrom is Read for a stream with that name.
func ReadFrom(r io.Reader, name string, limit int) ([]byte, error) {
	return readUpTo(r, name, limit, limit)
}

// readUpTo allocates the expected size at once, since a buffer that had to grow would take twice the limit.
func readUpTo(r io.Reader, name string, limit, expectedSize int) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, expectedSize+1+bytes.MinRead))

	if _, err := data.ReadFrom(io.LimitReader(r, int64(limit)+1)); err != nil {
		return nil, readError(name, err)
	}

	if data.Len() > limit {
		return nil, problem.New("%s is larger than %d MiB", name, limit>>20)
	}

	return data.Bytes(), nil
}

// readError names the file once, where the system's error would name it a second time.
func readError(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}

	return problem.New("cannot read %s: %w", name, err)
}

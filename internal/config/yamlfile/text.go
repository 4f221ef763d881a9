// Package yamlfile reads files as people save them, within limits that keep hostile ones harmless.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the largest file that a user writes by hand.
const MaxSize = 4 << 20

// Read returns the bytes of a file of at most limit bytes.
func Read(path string, limit int) ([]byte, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) && Exists(path) {
		// This is not fs.ErrNotExist, since callers take that for an optional file that was left out.
		return nil, fmt.Errorf("cannot read %s: it is a link that leads nowhere", path)
	}
	if err != nil {
		return nil, readError(path, err)
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		return readUpTo(f, path, limit, int(min(info.Size(), int64(limit))))
	}
	return ReadFrom(f, path, limit)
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

// A buffer that had to grow would take twice the limit.
func readUpTo(r io.Reader, name string, limit, expected int) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, expected+1+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(r, int64(limit)+1)); err != nil {
		return nil, readError(name, err)
	}
	if data.Len() > limit {
		return nil, fmt.Errorf("%s is larger than %d MiB", name, limit>>20)
	}
	return data.Bytes(), nil
}

func readError(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}

// Text returns a file as UTF-8 with LF line ends. It takes UTF-8, and UTF-16 as PowerShell saves it.
func Text(name string, data []byte) ([]byte, error) {
	if len(data) >= 2 && data[0] != 0 && data[1] == 0 { // UTF-16 without its mark
		data = append([]byte{0xff, 0xfe}, data...)
	}
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		var err error
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
			return nil, fmt.Errorf("%s is not valid UTF-16; save it as UTF-8", name)
		}
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	for _, end := range []string{"\r\n", "\r"} {
		if bytes.Contains(data, []byte(end)) { // or else ReplaceAll would only copy
			data = bytes.ReplaceAll(data, []byte(end), []byte("\n"))
		}
	}
	if !utf8.Valid(data) {
		line := 0
		for text := range bytes.Lines(data) {
			if line++; !utf8.Valid(text) {
				break
			}
		}
		return nil, fmt.Errorf("%s:%d: this line is not UTF-8; save the file as UTF-8", name, line)
	}
	return data, nil
}

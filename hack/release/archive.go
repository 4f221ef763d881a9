package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"slices"
	"time"
)

// archive maps paths to their entries. A directory's path ends in a slash.
type archive map[string]entry

type entry struct {
	mode int64
	data []byte
}

func directory() entry             { return entry{mode: 0o755} }
func plainFile(data []byte) entry  { return entry{mode: 0o644, data: data} }
func executable(data []byte) entry { return entry{mode: 0o755, data: data} }

// tar always gives the same bytes: the entries are sorted, belong to root, and have the given time.
func (a archive) tar(modified time.Time) ([]byte, error) {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)

	for _, path := range slices.Sorted(maps.Keys(a)) {
		e := a[path]

		err := w.WriteHeader(&tar.Header{Name: path, Mode: e.mode, Size: int64(len(e.data)), ModTime: modified})
		if err != nil {
			return nil, err
		}

		_, err = w.Write(e.data)
		if err != nil {
			return nil, err
		}
	}

	err := w.Close()

	return packed.Bytes(), err
}

func (a archive) tgz(modified time.Time) ([]byte, error) {
	packed, err := a.tar(modified)
	if err != nil {
		return nil, err
	}

	return compress(packed)
}

func compress(data []byte) ([]byte, error) {
	var compressed bytes.Buffer

	w := gzip.NewWriter(&compressed)
	_, err := w.Write(data)
	err = errors.Join(err, w.Close())

	return compressed.Bytes(), err
}

func readTgz(compressed []byte) (archive, error) {
	packed, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}

	entries, r := archive{}, tar.NewReader(packed)

	for {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return entries, nil
		}

		if err != nil {
			return nil, err
		}

		data, err := io.ReadAll(r)
		if err != nil {
			return nil, err
		}

		entries[header.Name] = entry{mode: header.Mode, data: data}
	}
}

// Package memo remembers the answers to questions that are slow to ask.
package memo

import "sync"

// Map has one answer for each key. The zero value is empty, and safe for concurrent use.
type Map[K comparable, V any] struct {
	answers sync.Map
}

// Get calls ask only for the first caller with a key. The others wait for that answer, also if it is an error.
func (m *Map[K, V]) Get(key K, ask func() (V, error)) (V, error) {
	answer, _ := m.answers.LoadOrStore(key, sync.OnceValues(ask))

	return answer.(func() (V, error))()
}

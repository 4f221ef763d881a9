package schema

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	// maxShownKey is how many bytes of an unknown key an error shows.
	maxShownKey = 64
	// maxShownPlaces is how many other places an error offers for a key.
	maxShownPlaces = 3

	// allowedTypos is how many wrong letters any word may have. A long word may have one in three.
	allowedTypos = 2
	// minPrefix is the length from which the start of a word is taken for that word.
	minPrefix = 4
)

var listIndex = regexp.MustCompile(`\[\d+\]`)

// suggestion is what to say about an unknown key.
type suggestion struct {
	// shownKey is the part of the key that is safe to print.
	shownKey string
	fix      string
	// meantKey is the key that the user meant, if that is clear.
	meantKey string
}

// suggest explains an unknown key of the object at path. root is the schema of the whole document.
func suggest(root, object *Type, path, key string) suggestion {
	// "password:hunter2" is one key to YAML, and its value must not be printed.
	separator := strings.IndexAny(key, ":= ")
	if separator > 0 {
		key = key[:separator]
		fix := `write "` + key + `: value", with a colon and a space`

		return suggestion{shownKey: key, fix: fix, meantKey: key}
	}

	if len(key) > maxShownKey {
		key = key[:maxShownKey] + "…"
	}

	var names []string

	for _, field := range object.Fields {
		if strings.EqualFold(field.Name, key) {
			fix := fmt.Sprintf("keys are case-sensitive: write %q", field.Name)

			return suggestion{shownKey: key, fix: fix, meantKey: field.Name}
		}

		names = append(names, field.Name)
	}

	places := placesOf(root, key, listIndex.ReplaceAllString(path, "[]"))
	if len(places) > 0 {
		return suggestion{shownKey: key, fix: "it belongs " + strings.Join(places, " or ") + "; check the indentation"}
	}

	nearest := Nearest(key, names)
	if nearest != "" {
		return suggestion{shownKey: key, fix: fmt.Sprintf("did you mean %q?", nearest), meantKey: nearest}
	}

	return suggestion{shownKey: key, fix: "the keys here are " + strings.Join(names, ", ")}
}

// placesOf lists the places where a key is valid. It prefers those on the way to path or below it.
func placesOf(root *Type, key, path string) []string {
	var near, far []string

	root.Walk("", func(candidate string, field Field) {
		if field.Name != key {
			return
		}

		parent := strings.TrimSuffix(strings.TrimSuffix(candidate, key), ".")

		place := "under " + parent
		if parent == "" {
			place = "at the top level"
		}

		if oneStartsTheOther(parent, path) {
			near = append(near, place)
		} else {
			far = append(far, place)
		}
	})

	places := near
	if len(near) == 0 {
		places = far
	}

	return places[:min(len(places), maxShownPlaces)]
}

// Nearest returns the candidate that word is most likely a typo for, or "".
func Nearest(word string, candidates []string) string {
	word = strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(word))

	nearest := ""
	fewestTypos := max(allowedTypos, len(word)/3) + 1

	for _, candidate := range candidates {
		typos := countTypos(word, strings.ToLower(candidate))
		if typos < fewestTypos {
			nearest, fewestTypos = candidate, typos
		}
	}

	return nearest
}

// countTypos returns the edit distance of two words, but no more than allowedTypos if one abbreviates the other.
func countTypos(a, b string) int {
	distance := levenshtein.ComputeDistance(a, b)

	if min(len(a), len(b)) >= minPrefix && oneStartsTheOther(a, b) {
		return min(distance, allowedTypos)
	}

	return distance
}

func oneStartsTheOther(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }

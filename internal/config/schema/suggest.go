package schema

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/agnivade/levenshtein"
)

var listIndex = regexp.MustCompile(`\[\d+\]`)

// unknownKey returns a key as it may be shown, the fix for it, and the key that was meant, if that is clear.
func (r *reader) unknownKey(t *Type, path, key string) (shown, fix, meant string) {
	// "password:hunter2" is one key to YAML, and must not be printed.
	if i := strings.IndexAny(key, ":= "); i > 0 {
		return key[:i], `write "` + key[:i] + `: value", with a colon and a space`, key[:i]
	}
	if len(key) > 64 {
		key = key[:64] + "…"
	}
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		if strings.EqualFold(f.Name, key) {
			return key, fmt.Sprintf("keys are case-sensitive: write %q", f.Name), f.Name
		}
		names[i] = f.Name
	}
	if homes := r.homes(key, listIndex.ReplaceAllString(path, "[]")); len(homes) > 0 {
		return key, "it belongs " + strings.Join(homes, " or ") + "; check the indentation", ""
	}
	if near := Nearest(key, names); near != "" {
		return key, fmt.Sprintf("did you mean %q?", near), near
	}
	return key, "the keys here are " + strings.Join(names, ", "), ""
}

// homes lists the places where a key is valid, those on the way to path or below it first.
func (r *reader) homes(key, path string) []string {
	var near, far []string
	r.root.Walk("", func(candidate string, f Field) {
		if f.Name != key {
			return
		}
		parent := strings.TrimSuffix(strings.TrimSuffix(candidate, key), ".")
		home := "under " + parent
		if parent == "" {
			home = "at the top level"
		}
		if strings.HasPrefix(parent, path) || strings.HasPrefix(path, parent) {
			near = append(near, home)
		} else {
			far = append(far, home)
		}
	})
	if len(near) == 0 {
		near = far
	}
	return near[:min(len(near), 3)]
}

// Nearest returns the candidate that word is most likely a slip for, or "".
func Nearest(word string, candidates []string) string {
	plain := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(word))
	best, least := "", max(2, len(plain)/3)+1
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(plain, lower)
		if len(plain) >= 4 && len(lower) >= 4 && (strings.HasPrefix(lower, plain) || strings.HasPrefix(plain, lower)) {
			distance = min(distance, 2)
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

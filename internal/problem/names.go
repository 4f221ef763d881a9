package problem

import (
	"fmt"
	"strings"
)

// FirstFew lists names for a message: the first five, and a count of the others.
func FirstFew(names []string) string {
	const most = 5

	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	default:
		return strings.Join(names, ", ")
	}
}

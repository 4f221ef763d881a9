package importer

import (
	"slices"
	"strings"
)

// maxNesting is how many objects and keys may lie around a text. A config inside a Secret inside a resource set inside
// a machine's file needs seven.
const maxNesting = 12

// origin says where something was found: a file, and the objects and keys in it that lead there.
type origin struct {
	file string
	path []string
}

// inside returns the origin of one part, such as an object or a key.
func (o origin) inside(part string) origin {
	return origin{file: o.file, path: slices.Concat(o.path, []string{part})}
}

// split returns the name of what lies around a part, and that of the part. It is not for a whole file.
func (o origin) split() (place, part string) {
	last := len(o.path) - 1

	return origin{file: o.file, path: o.path[:last]}.String(), o.path[last]
}

func (o origin) String() string {
	if len(o.path) == 0 {
		return o.file
	}

	return o.file + " (" + strings.Join(o.path, " > ") + ")"
}

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheReferenceNamesEachVariableThatIsRead(t *testing.T) {
	files := map[string][]byte{}
	if err := commands("", files); err != nil {
		t.Fatal(err)
	}

	_, table, _ := strings.Cut(string(files["docs/commands.md"]), "## Environment variables")

	variables := variablesRead(t)
	if len(variables) == 0 {
		t.Fatal("no variable was found in the source")
	}

	for _, name := range variables {
		if !strings.HasPrefix(name, "HELM_") && !strings.Contains(table, "`"+name+"`") {
			t.Errorf("%s is missing from pages/commands.md.tmpl", name)
		}
	}
}

// variablesRead returns the environment variables that the shipped internal packages read by name.
func variablesRead(t *testing.T) []string {
	t.Helper()

	paths, err := filepath.Glob("../*/*.go")
	if err != nil {
		t.Fatal(err)
	}

	var names []string

	reading := regexp.MustCompile(`[Gg]etenv\("(\w+)"\)`)

	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") || filepath.Base(filepath.Dir(path)) == "lab" {
			continue
		}

		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}

		for _, match := range reading.FindAllStringSubmatch(string(source), -1) {
			names = append(names, match[1])
		}
	}

	return names
}

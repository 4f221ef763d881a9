package programs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRequireNamesEachMissingProgram(t *testing.T) {
	r := &Runtime{programs: t.TempDir()}
	if err := os.WriteFile(filepath.Join(r.programs, "driver-v3.7.3"), nil, 0o600); err != nil {
		t.Fatal(err)
	}

	text := fmt.Sprint(r.Require("example.com/driver:v3.7.3", "example.com/syncer:v3.7.3", "example.com/driver:v3.1.2"))
	for name, missing := range map[string]bool{"driver-v3.7.3": false, "syncer-v3.7.3": true, "driver-v3.1.2": true} {
		if strings.Contains(text, name+" is missing") != missing {
			t.Errorf("%s: the error is %s", name, text)
		}
	}
}

func TestSwapIntoReplacesTheFilesAndRemovesTheOldVersion(t *testing.T) {
	dir := t.TempDir()
	for _, text := range []string{"old", "new"} {
		if err := (files{"config": []byte(text)}).swapInto(dir); err != nil {
			t.Fatal(err)
		}

		if got, err := os.ReadFile(filepath.Join(dir, "config")); string(got) != text {
			t.Errorf("the file has %q (%v), want %q", got, err, text)
		}
	}

	if versions, _ := filepath.Glob(filepath.Join(dir, "..version*")); len(versions) != 1 {
		t.Errorf("the versions are %v", versions)
	}
}

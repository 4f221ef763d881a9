package importer

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/vsphere-install/vsphere-install/internal/config"
)

var update = flag.Bool("update", false, `rewrite the file "want" in each archive`)

// Each archive in testdata holds the sources, and last the outcome.
func archives(tb testing.TB) map[string]*txtar.Archive {
	tb.Helper()
	paths, _ := filepath.Glob("testdata/*.txtar")
	all := map[string]*txtar.Archive{}
	for _, path := range paths {
		var err error
		if all[path], err = txtar.ParseFile(path); err != nil {
			tb.Fatal(err)
		}
	}
	if len(all) == 0 {
		tb.Fatal("there are no archives")
	}
	return all
}

func outcome(t *testing.T, sources []txtar.File, save func(string) string) string {
	t.Helper()
	var files []config.File
	for _, source := range sources {
		files = append(files, config.File{Name: source.Name, Data: []byte(save(string(source.Data)))})
	}
	result, err := Files(files)
	if err != nil {
		return fmt.Sprintln("error:", err)
	}
	text, _ := result.Config.YAML(nil)
	if _, err := config.Load([]config.File{{Name: "the result", Data: text}}, nil); err != nil {
		t.Error(err)
	}
	return string(text) + result.Notes()
}

func TestImport(t *testing.T) {
	for path, archive := range archives(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			sources, want := archive.Files[:len(archive.Files)-1], &archive.Files[len(archive.Files)-1]
			got := outcome(t, sources, func(text string) string { return text })
			if *update {
				want.Data = []byte(got)
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := udiff.Unified("want", "got", string(want.Data), got); diff != "" || strings.Contains(got, "hunter") {
				t.Errorf("it differs, or shows a password:\n%s", diff)
			}
			if windows := outcome(t, sources, func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }); windows != got {
				t.Errorf("saved on Windows, it gives:\n%s", windows)
			}
		})
	}
}

func FuzzFiles(f *testing.F) {
	for _, archive := range archives(f) {
		f.Add(archive.Files[0].Data, archive.Files[max(len(archive.Files)-2, 0)].Data)
	}
	f.Fuzz(func(t *testing.T, a, b []byte) {
		result, err := Files([]config.File{{Name: "a", Data: a}, {Name: "b", Data: b}})
		if err != nil {
			return
		}
		for _, vc := range result.Config.VCenters {
			if vc.Password != "" || vc.CPI != nil && vc.CPI.Password != "" {
				t.Errorf("%s keeps a password", vc.Server)
			}
		}
	})
}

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
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

var update = flag.Bool("update", false, `rewrite the file "want" in each archive`)

// archives returns the files in testdata by path. Each holds the sources, and last the outcome.
func archives(tb testing.TB) map[string]*txtar.Archive {
	tb.Helper()

	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		tb.Fatalf("there are no archives: %v", err)
	}

	all := map[string]*txtar.Archive{}

	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			tb.Fatal(err)
		}

		all[path] = archive
	}

	return all
}

func savedOnUnix(text string) string { return text }

func savedOnWindows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

// outcome returns what import prints for some sources, and checks that the result loads.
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

	text, err := result.Config.YAML(nil)
	if err != nil {
		t.Fatal(err)
	}

	requireLoadsOrSaysWhy(t, text, result)

	return string(text) + result.Notes()
}

// requireLoadsOrSaysWhy checks that the notes name each key for which the other commands would refuse the file.
func requireLoadsOrSaysWhy(t *testing.T, text []byte, result *Result) {
	t.Helper()

	_, err := config.Load([]config.File{{Name: "the result", Data: text}}, nil)

	for _, p := range problem.ListOf(err) {
		if p.Key == "" || !strings.Contains(result.Notes(), p.Key+": "+p.Cause) {
			t.Errorf("the notes do not say: %v", p)
		}
	}
}

func TestImport(t *testing.T) {
	for path, archive := range archives(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			last := len(archive.Files) - 1
			sources, want := archive.Files[:last], &archive.Files[last]

			got := outcome(t, sources, savedOnUnix)

			if *update {
				want.Data = []byte(got)

				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}

			diff := udiff.Unified("want", "got", string(want.Data), got)
			if diff != "" || strings.Contains(got, "hunter") {
				t.Errorf("it differs, or shows a password:\n%s", diff)
			}

			onWindows := outcome(t, sources, savedOnWindows)
			if onWindows != got {
				t.Errorf("saved on Windows, it gives:\n%s", onWindows)
			}
		})
	}
}

func TestTheSaferTrustIsPreferred(t *testing.T) {
	ascending := []config.Trust{
		{Insecure: true},
		{},
		{Thumbprint: "AA"},
		{CA: "one certificate"},
		{CA: "one certificate, and another"},
	}

	for i, trust := range ascending {
		for j, other := range ascending {
			got, want := isPreferred(trust, other), i > j
			if got != want {
				t.Errorf("isPreferred(%+v, %+v) is %v", trust, other, got)
			}
		}
	}
}

func FuzzFiles(f *testing.F) {
	for _, archive := range archives(f) {
		firstSource, lastSource := archive.Files[0], archive.Files[max(len(archive.Files)-2, 0)]
		f.Add(firstSource.Data, lastSource.Data)
	}

	f.Fuzz(func(t *testing.T, a, b []byte) {
		result, err := Files([]config.File{{Name: "a", Data: a}, {Name: "b", Data: b}})
		if err != nil {
			return
		}

		text, err := result.Config.YAML(nil)
		if err != nil {
			t.Fatal(err)
		}

		requireLoadsOrSaysWhy(t, text, result)

		for _, vc := range result.Config.VCenters {
			cpiKeepsOne := vc.CPI != nil && vc.CPI.Password != ""
			if vc.Password != "" || cpiKeepsOne {
				t.Errorf("%s keeps a password", vc.Server)
			}
		}
	})
}

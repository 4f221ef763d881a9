package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	fencedCode = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	codeSpan   = regexp.MustCompile("`[^`\n]*`")
	linkTarget = regexp.MustCompile(`\]\(([^)\s]+)`)
	heading    = regexp.MustCompile(`(?m)^#+ +(.*)$`)
	// notInAnchor matches what GitHub drops when it makes an anchor of a heading.
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestTheLinksInTheDocsResolve(t *testing.T) {
	for _, link := range brokenLinks(t, os.DirFS("..")) {
		t.Errorf("%s leads nowhere", link)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"README.md": {Data: []byte("[ok](docs) [ok](docs/a.md#the-x-flag-1) [ok](https://example.com) `[code](no)`\n" +
			"[bad](docs/b.md) [bad](docs/a.md#comment) [bad](#the-x-flag)\n")},
		"docs/a.md": {Data: []byte("# The `x` flag?\n## The `x` flag?\n```sh\n# comment\n```\n[ok](../README.md)\n")},
	}

	want := []string{"README.md: docs/b.md", "README.md: docs/a.md#comment", "README.md: #the-x-flag"}
	if got := brokenLinks(t, files); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// The README's table is the only index of the manual.
func TestTheREADMEListsEveryPage(t *testing.T) {
	files := os.DirFS("..")
	readme := prose(t, files, "README.md")

	pages, err := fs.Glob(files, "docs/*.md")
	if err != nil {
		t.Fatal(err)
	}

	for _, page := range pages {
		if !strings.Contains(readme, "]("+page+") |") {
			t.Errorf("the table in README.md lacks %s", page)
		}
	}
}

// brokenLinks returns the relative links in Markdown files whose file or anchor does not exist.
func brokenLinks(t *testing.T, files fs.FS) (broken []string) {
	t.Helper()

	pages := markdownFiles(t, files)

	anchors := map[string][]string{}
	for _, page := range pages {
		anchors[page] = anchorsIn(prose(t, files, page))
	}

	for _, page := range pages {
		text := codeSpan.ReplaceAllString(prose(t, files, page), "")

		for _, link := range linkTarget.FindAllStringSubmatch(text, -1) {
			target := link[1]
			if strings.Contains(target, "://") {
				continue
			}

			file, anchor := destination(page, target)
			_, err := fs.Stat(files, file)

			lacksAnchor := anchor != "" && !slices.Contains(anchors[file], anchor)
			if err != nil || lacksAnchor {
				broken = append(broken, page+": "+target)
			}
		}
	}

	return broken
}

// destination returns the file and the anchor that a link on a page leads to.
func destination(page, target string) (file, anchor string) {
	name, anchor, _ := strings.Cut(target, "#")
	if name == "" {
		return page, anchor
	}

	return path.Join(path.Dir(page), name), anchor
}

// anchorsIn returns the anchors that GitHub gives to headings. It numbers those that repeat.
func anchorsIn(text string) (anchors []string) {
	repeats := map[string]int{}

	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		anchor := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		anchor = strings.ReplaceAll(anchor, " ", "-")

		earlier := repeats[anchor]
		repeats[anchor]++

		if earlier > 0 {
			anchor = fmt.Sprint(anchor, "-", earlier)
		}

		anchors = append(anchors, anchor)
	}

	return anchors
}

// markdownFiles leaves out Git's own directory and those that the Makefile writes.
func markdownFiles(t *testing.T, files fs.FS) (pages []string) {
	t.Helper()

	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", ".lab", "bin", "dist"}, name):
			return fs.SkipDir
		case path.Ext(name) == ".md":
			pages = append(pages, name)
		}

		return nil
	})
	if err != nil {
		t.Fatal(err)
	}

	return pages
}

// prose returns a page without its blocks of code.
func prose(t *testing.T, files fs.FS, page string) string {
	t.Helper()

	text, err := fs.ReadFile(files, page)
	if err != nil {
		t.Fatal(err)
	}

	return fencedCode.ReplaceAllString(string(text), "")
}

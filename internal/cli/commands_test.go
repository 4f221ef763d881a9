package cli

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// exits is the scripts' "exits CODE PROGRAM ARGS…".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if failed, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		code = failed.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("it exited with %d", code)
	}
}

var base64Word = regexp.MustCompile(`[A-Za-z0-9+/]{8,}=*`)

// noPassword is the scripts' "nopassword". It searches the last output and every file for $VSPHERE_PASSWORD: plain,
// inside base64 text, and hashed. With !, it must find it.
func noPassword(ts *testscript.TestScript, negated bool, _ []string) {
	password, text := ts.Getenv("VSPHERE_PASSWORD"), ts.ReadFile("stdout")+ts.ReadFile("stderr")
	work := os.DirFS(ts.Getenv("WORK"))
	ts.Check(fs.WalkDir(work, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text += ts.ReadFile(ts.Getenv("WORK") + "/" + path)
		}
		return err
	}))
	for _, word := range base64Word.FindAllString(text, -1) {
		decoded, _ := base64.StdEncoding.DecodeString(word)
		text += string(decoded)
	}
	if found := strings.Contains(text, password) || strings.Contains(text, fmt.Sprintf("%x", sha256.Sum256([]byte(password)))); found != negated {
		ts.Fatalf("the password was found: %v", found)
	}
}

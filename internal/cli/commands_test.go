package cli

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vsphere-install/vsphere-install/internal/lab"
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

// noPassword is the scripts' "nopassword". It searches the last output and every file for $VSPHERE_PASSWORD.
// With !, it must find it.
func noPassword(ts *testscript.TestScript, negated bool, _ []string) {
	password, text := ts.Getenv("VSPHERE_PASSWORD"), ts.ReadFile("stdout")+ts.ReadFile("stderr")
	work := os.DirFS(ts.Getenv("WORK"))
	ts.Check(fs.WalkDir(work, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text += ts.ReadFile(ts.Getenv("WORK") + "/" + path)
		}
		return err
	}))
	if found := lab.Reveals(text, password); found != negated {
		ts.Fatalf("the password was found: %v", found)
	}
}

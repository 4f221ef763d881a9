package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

// A shell passes -f <(command) as such a path. The file is needed twice: for the context, and for the settings.
func TestAConfigFromAPipe(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()

	const text = `{clusterID: a, vsphereVersion: "8.0", kubeVersion: "1.34", images: {registry: mirror.example.com},
  vcenters: [{server: 127.0.0.1, port: 1, datacenters: [dc], username: a@b, passwordEnv: P}]}`

	_, err = writer.WriteString(text)
	if err := errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}

	var out strings.Builder

	args := []string{"images", "--kubeconfig", os.DevNull, "-f", fmt.Sprint("/dev/fd/", reader.Fd())}
	code := Run(t.Context(), args, Env{Stdout: &out, Stderr: &out, Getenv: func(string) string { return "" }})

	if code != exitDone || !strings.Contains(out.String(), "mirror.example.com/") {
		t.Errorf("exit %d:\n%s", code, &out)
	}
}

package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func TestGovcFillsInWhatTheFlagsLeaveOpen(t *testing.T) {
	const ours, govcs = "VSPHERE_PASSWORD", "GOVC_PASSWORD"

	for name, c := range map[string]struct {
		variables   map[string]string
		given, want Answers
	}{
		"nothing": {want: Answers{PasswordEnv: ours}},
		"a URL with a login": {
			variables: map[string]string{"GOVC_URL": "https://me:secret@vc:8443/sdk"},
			want:      Answers{Server: "vc:8443", Username: "me", Password: "secret", PasswordEnv: ours},
		},
		"the login of another server's URL": {
			variables: map[string]string{"GOVC_URL": "me:secret@vc"},
			given:     Answers{Server: "other"},
			want:      Answers{Server: "other", PasswordEnv: ours},
		},
		"only govc's password": {
			variables: map[string]string{"GOVC_URL": "vc", govcs: "secret\n"},
			want:      Answers{Server: "vc", Password: "secret", PasswordEnv: govcs},
		},
		"both passwords": {
			variables: map[string]string{ours: "first", govcs: "second"},
			want:      Answers{Password: "first", PasswordEnv: ours},
		},
		"a CA before insecure": {
			variables: map[string]string{"GOVC_TLS_CA_CERTS": "ca.pem", "GOVC_INSECURE": "1"},
			want:      Answers{CAFile: "ca.pem", PasswordEnv: ours},
		},
		"a flag before insecure": {
			variables: map[string]string{"GOVC_INSECURE": "1"},
			given:     Answers{Thumbprint: "AA"},
			want:      Answers{Thumbprint: "AA", PasswordEnv: ours},
		},
	} {
		got := c.given

		err := got.Complete(func(name string) string { return c.variables[name] })
		if err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v and %v, want %+v", name, got, err, c.want)
		}
	}
}

// user answers each question with the next of its lines. It keeps what it is told, and what a terminal would echo.
type user struct {
	lines []string
	told  string
}

func (u *user) Say(format string, args ...any)  { u.told += fmt.Sprintf(format, args...) + "\n" }
func (u *user) Warn(format string, args ...any) { u.Say(format, args...) }

func (*user) Working(string, ...any) {}
func (*user) Context(_, _ string)    {}
func (*user) VCenters([]string)      {}

func (u *user) Ask(ctx context.Context, question, suggestion string) (string, error) {
	answer, err := u.AskSecret(ctx, question)
	u.Say("%s", answer)

	return cmp.Or(answer, suggestion), err
}

func (u *user) AskSecret(_ context.Context, question string) (string, error) {
	if len(u.lines) == 0 {
		return "", errors.New("no answer is left for: " + question)
	}

	answer := u.lines[0]
	u.lines = u.lines[1:]

	return answer, nil
}

func (u *user) Confirm(ctx context.Context, question string) (bool, error) {
	answer, err := u.Ask(ctx, question, "")

	return answer == "y", err
}

func startVCenter(t *testing.T) *lab.VCenter {
	t.Helper()

	vc, err := lab.StartVCenter("8.0U3")
	if err != nil {
		t.Fatal(err)
	}

	t.Cleanup(vc.Close)

	return vc
}

// runWithoutCluster has a terminal only if the user has lines.
func runWithoutCluster(t *testing.T, given Answers, u *user) (*config.Config, error) {
	t.Helper()

	access := kube.Access{Kubeconfig: filepath.Join(t.TempDir(), "missing"), Timeout: time.Minute}

	s := &Setup{Answers: given, Systems: &collect.Systems{Access: access, Announcer: u}, UI: u}
	s.PasswordEnv = "VSPHERE_PASSWORD"

	if len(u.lines) > 0 {
		s.Prompter = u
	}

	return s.Run(t.Context())
}

func TestADialogueWithoutACluster(t *testing.T) {
	vc, dir := startVCenter(t), t.TempDir()

	cfg, err := runWithoutCluster(t, Answers{}, &user{lines: []string{
		"", fmt.Sprintf("127.0.0.1:%d", vc.Port()), // An empty answer gets the question again.
		"y",
		"no-domain", lab.Username,
		"", lab.Password,
		"Lab Datacentre", "Lab Datacenter",
		"99", "Gold",
		strings.Repeat("too-long", 9), "prod-1",
	}})
	if err != nil {
		t.Fatal(err)
	}

	destination := Destination{Path: filepath.Join(dir, "vsphere.yaml")}

	written, err := destination.Write(cfg)
	if err != nil {
		t.Fatal(err)
	}

	want := []string{destination.Path, filepath.Join(dir, "vcenter-ca.pem"), filepath.Join(dir, "vsphere.schema.json")}
	if !slices.Equal(written, want) {
		t.Errorf("it wrote %q, want %q", written, want)
	}

	if destination.Check() == nil {
		t.Error("a second run may overwrite the file")
	}

	checkFile(t, destination.Path, "clusterID: prod-1", "Lab Datacenter", "caFile: vcenter-ca.pem", "name: gold")
}

// checkFile wants a file that has some texts, and not the password.
func checkFile(t *testing.T, path string, texts ...string) {
	t.Helper()

	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}

	for _, text := range texts {
		if !strings.Contains(string(data), text) {
			t.Errorf("%q is missing from:\n%s", text, data)
		}
	}

	if lab.Reveals(string(data), lab.Password) {
		t.Error("the file has the password")
	}
}

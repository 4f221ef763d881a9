package gitops

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/render"
)

func TestRulesThatChooseWhatSOPSEncrypts(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs sops")
	}

	const password = "aHVudGVyMg=="

	sops, err := lab.Program("go-sops", "sops")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(sops))

	key, err := age.GenerateX25519Identity()
	if err != nil {
		t.Fatal(err)
	}

	secrets, err := render.Parse([]byte(
		"apiVersion: v1\nkind: Secret\nmetadata: {name: s, namespace: ns}\ndata: {password: " + password + "}"))
	if err != nil {
		t.Fatal(err)
	}

	for choice, want := range map[string]string{
		"encrypted_regex: ^other$":                        "password: ENC[",
		"unencrypted_regex: ^(apiVersion|kind|metadata)$": "password: ENC[",
		"unencrypted_regex: ^(apiVersion|kind)$":          "which kustomize must read; put a rule",
		"unencrypted_suffix: _plain":                      "which kustomize must read; put a rule",
		"unencrypted_comment_regex: plain":                "which kustomize must read; put a rule",
		"encrypted_suffix: _secret":                       "sops left Secret ns/s readable; put a rule",
		"encrypted_comment_regex: secret":                 "sops left Secret ns/s readable; put a rule",
	} {
		dir := t.TempDir()

		rules := fmt.Sprintf("creation_rules:\n- age: %s\n  %s\n", key.Recipient(), choice)
		if err := os.WriteFile(filepath.Join(dir, ".sops.yaml"), []byte(rules), 0o600); err != nil {
			t.Fatal(err)
		}

		secret := bootstrap.Document{Object: secrets[0], IsSecret: true}

		cipher, err := encrypt(t.Context(), secret, filepath.Join(dir, "secret.sops.yaml"))

		got := fmt.Sprintf("%s%v", cipher, err)
		if !strings.Contains(got, want) || strings.Contains(got, password) {
			t.Errorf("with %s, want %q and no password in:\n%s", choice, want, got)
		}
	}
}

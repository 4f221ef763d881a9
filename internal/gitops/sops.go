package gitops

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/render"
)

const (
	// secretDataKeys selects the part of a Secret that must be encrypted.
	secretDataKeys = "^(data|stringData)$"

	// ciphertextPrefix starts each value that sops has encrypted.
	ciphertextPrefix = "ENC["

	// sopsConflictingParameters is the exit code of sops for two ways of choosing what to encrypt.
	sopsConflictingParameters = 8

	addSOPSRule = `put a rule with path_regex: '\.sops\.yaml$' and encrypted_regex: '` + secretDataKeys +
		`' first in .sops.yaml`
)

// encrypt pipes a Secret through the user's sops, so that the plaintext never reaches the disk. The rules
// of .sops.yaml are matched against path.
func encrypt(ctx context.Context, secret render.Object, path string) ([]byte, error) {
	plain, err := secret.YAML()
	if err != nil {
		return nil, err
	}

	path, err = filepath.Abs(path)
	if err != nil {
		return nil, err
	}

	cipher, err := runSOPS(ctx, plain, path, "--encrypted-regex", secretDataKeys)

	// A rule with unencrypted_regex, a suffix or a comment regex cannot be overridden, so it decides.
	exit, exited := errors.AsType[*exec.ExitError](err)
	if exited && exit.ExitCode() == sopsConflictingParameters {
		cipher, err = runSOPS(ctx, plain, path)
	}

	if err != nil {
		return nil, explainSOPS(err, path)
	}

	if err := checkEncrypted(secret, cipher); err != nil {
		return nil, err
	}

	return cipher, nil
}

func runSOPS(ctx context.Context, plain []byte, path string, flags ...string) ([]byte, error) {
	args := []string{"encrypt", "--input-type", "yaml", "--output-type", "yaml", "--filename-override", path}

	args = append(args, flags...)
	if runtime.GOOS != "windows" {
		args = append(args, "/dev/stdin") // sops 3.9 needs a file's name.
	}

	sops := exec.CommandContext(ctx, "sops", args...)
	sops.Dir = rulesDir(path)
	sops.Stdin = bytes.NewReader(plain)

	return sops.Output()
}

func explainSOPS(err error, path string) error {
	if errors.Is(err, exec.ErrNotFound) {
		return problem.New("--secrets sops needs the program sops (3.9 or later), which is not on the PATH").
			WithFix("install it")
	}

	cause := err.Error()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		cause = strings.Join(strings.Fields(string(exit.Stderr)), " ")
	}

	return problem.New("sops could not encrypt %s: %s", path, cause).
		WithFix("check that .sops.yaml has a creation rule for it")
}

// checkEncrypted makes sure that sops has hidden all of a Secret's data, and left readable what kustomize
// and Flux know the object by.
func checkEncrypted(secret render.Object, cipher []byte) error {
	result := render.Object{Unstructured: &unstructured.Unstructured{}}
	if err := yaml.Unmarshal(cipher, &result.Object); err != nil {
		// The parser's error is left out, since it may quote the data.
		return problem.New("sops printed no YAML for %s", secret).WithFix("check that it is sops 3.9 or later")
	}

	plain, _, _ := unstructured.NestedStringMap(secret.Object, "data")
	encrypted, _, _ := unstructured.NestedStringMap(result.Object, "data")

	for key, value := range plain {
		if value != "" && !isCiphertext(encrypted[key]) {
			return problem.New("sops left %s readable", secret).WithFix(addSOPSRule)
		}
	}

	if result.GetAPIVersion() != secret.GetAPIVersion() || result.String() != secret.String() {
		return problem.New("sops also encrypted the kind or the name of %s, which kustomize must read", secret).
			WithFix(addSOPSRule)
	}

	return nil
}

func isCiphertext(value string) bool {
	return strings.HasPrefix(value, ciphertextPrefix) && strings.HasSuffix(value, "]")
}

// rulesDir returns the nearest directory above a file that has a .sops.yaml, or "" for the current one.
func rulesDir(path string) string {
	for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
		_, err := os.Stat(filepath.Join(dir, ".sops.yaml"))
		if err == nil {
			return dir
		}

		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

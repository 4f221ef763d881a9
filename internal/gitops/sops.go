package gitops

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/render"
)

const (
	// secretDataKeys selects the part of a Secret that must be encrypted, and patchDataKeys that of a patch for Talos.
	secretDataKeys = "^(data|stringData)$"
	patchDataKeys  = "^contents$"

	// ciphertextPrefix starts each value that sops has encrypted.
	ciphertextPrefix = "ENC["

	// sopsConflictingParameters is the exit code of sops for two ways of choosing what to encrypt.
	sopsConflictingParameters = 8
)

// dataKeysOf selects the part of a document that holds its passwords.
func dataKeysOf(secret bootstrap.Document) string {
	if secret.Patch != "" {
		return patchDataKeys
	}

	return secretDataKeys
}

// dataOf returns the values that those keys select, in an order that encryption keeps.
func dataOf(secret render.Object) []string {
	values := bootstrap.InlineManifestsOf(secret)

	for _, field := range []string{"data", "stringData"} {
		data, _, _ := unstructured.NestedStringMap(secret.Object, field)
		for _, key := range slices.Sorted(maps.Keys(data)) {
			values = append(values, data[key])
		}
	}

	return values
}

// encrypt pipes a Secret through the user's sops, so that the plaintext never reaches the disk. The rules
// of .sops.yaml are matched against path.
func encrypt(ctx context.Context, secret bootstrap.Document, path string) ([]byte, error) {
	plain, err := secret.YAML()
	if err != nil {
		return nil, err
	}

	path, err = filepath.Abs(path)
	if err != nil {
		return nil, err
	}

	cipher, err := runSOPS(ctx, plain, path, "--encrypted-regex", dataKeysOf(secret))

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
func checkEncrypted(secret bootstrap.Document, cipher []byte) error {
	const addRule = `put a rule with path_regex: '\.sops\.yaml$' and encrypted_regex: '%s' first in .sops.yaml`

	result, isManifest := parseManifest(cipher)
	if !isManifest {
		return problem.New("sops printed no YAML for %s", secret).WithFix("check that it is sops 3.9 or later")
	}

	encrypted := dataOf(result)
	if len(encrypted) != len(dataOf(secret.Object)) || slices.ContainsFunc(encrypted, isReadable) {
		return problem.New("sops left %s readable", secret).WithFix(addRule, dataKeysOf(secret))
	}

	if result.GetAPIVersion() != secret.GetAPIVersion() || result.String() != secret.Object.String() {
		return problem.New("sops also encrypted the kind or the name of %s, which kustomize must read", secret).
			WithFix(addRule, dataKeysOf(secret))
	}

	return nil
}

func isReadable(value string) bool { return value != "" && !isCiphertext(value) }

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

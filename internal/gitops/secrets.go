package gitops

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/render"
)

// Mode says what happens to the credential Secrets.
type Mode string

// The modes.
const (
	Omit   Mode = "omit"
	Inline Mode = "inline"
	Only   Mode = "only"
	SOPS   Mode = "sops"
)

// Modes lists them.
func Modes() []string { return []string{string(Omit), string(Inline), string(Only), string(SOPS)} }

// Stream is the output for standard output.
type Stream struct {
	Objects render.Objects
	// Omitted are the Secrets that the user must create.
	Omitted render.Objects
}

// Render returns the objects that a mode prints. Only Omit works without the passwords.
func Render(p *plan.Plan, mode Mode, getenv func(string) string) (Stream, error) {
	if mode == Omit {
		out, err := p.Preview()
		secrets, rest := out.Objects().Split("Secret")
		return Stream{rest, secrets}, err
	}
	cfg, err := p.Config.WithPasswords(getenv)
	if err != nil {
		return Stream{}, err
	}
	out, err := p.Render(cfg)
	if err != nil || mode != Only {
		return Stream{Objects: out.Objects()}, err
	}
	secrets, _ := out.Objects().Split("Secret")
	if len(secrets) == 0 {
		return Stream{}, errors.New("there is no Secret to print, since the drivers use an existingSecret; create that yourself")
	}
	return Stream{Objects: append(out.Namespaces, secrets...)}, nil
}

// Encrypted returns the objects as YAML, with the Secrets encrypted as if they were files in the current directory.
func (s Stream) Encrypted(ctx context.Context) ([]byte, error) {
	var all []byte
	for _, o := range s.Objects {
		text, err := o.YAML()
		if o.GetKind() == "Secret" {
			text, err = encrypt(ctx, o, fileName(o, SOPS))
		}
		if err != nil {
			return nil, err
		}
		all = append(append(all, "---\n"...), text...)
	}
	return all, nil
}

// encrypt pipes a Secret through the user's sops, so that the plaintext never reaches the disk. The rules
// of .sops.yaml are matched against path.
func encrypt(ctx context.Context, secret render.Object, path string) ([]byte, error) {
	plain, err := secret.YAML()
	if err != nil {
		return nil, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	args := []string{"encrypt", "--encrypted-regex", "^(data|stringData)$", "--input-type", "yaml", "--output-type", "yaml", "--filename-override", path}
	if runtime.GOOS != "windows" {
		args = append(args, "/dev/stdin") // sops 3.9 needs a file's name
	}
	sops := exec.CommandContext(ctx, "sops", args...)
	var stderr bytes.Buffer
	sops.Dir, sops.Stdin, sops.Stderr = rulesDir(path), bytes.NewReader(plain), &stderr
	cipher, err := sops.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("--secrets sops needs the program sops (3.9 or later), which is not on the PATH; install it")
	} else if err != nil {
		return nil, fmt.Errorf("sops could not encrypt %s: %s; check that .sops.yaml has a creation rule for it", path, strings.Join(strings.Fields(stderr.String()), " "))
	}
	data, _, _ := unstructured.NestedStringMap(secret.Object, "data")
	for _, value := range data {
		if bytes.Contains(cipher, []byte(": "+value+"\n")) || !bytes.Contains(cipher, []byte("ENC[")) {
			return nil, fmt.Errorf("sops left %s readable; check .sops.yaml", secret)
		}
	}
	return cipher, nil
}

// rulesDir returns the nearest directory above a file that has a .sops.yaml, or "" for the current one.
func rulesDir(path string) string {
	for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".sops.yaml")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

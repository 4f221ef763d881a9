package gitops

import (
	"context"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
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

const secretKind = "Secret"

func isSecret(object render.Object) bool { return object.GetKind() == secretKind }

// Render returns the objects that a mode prints. Only Omit works without the passwords.
func Render(p *plan.Plan, mode Mode, getenv func(string) string) (Stream, error) {
	if mode == Omit {
		return renderWithoutSecrets(p)
	}

	cfg, err := p.Config.ReadPasswords(getenv)
	if err != nil {
		return Stream{}, err
	}

	out, err := p.Render(cfg)
	if err != nil {
		return Stream{}, err
	}

	if mode == Only {
		return onlySecrets(out)
	}

	return Stream{Objects: out.Objects()}, nil
}

func renderWithoutSecrets(p *plan.Plan) (Stream, error) {
	out, err := p.Preview()
	if err != nil {
		return Stream{}, err
	}

	secrets, rest := out.Objects().Split(secretKind)

	return Stream{Objects: rest, Omitted: secrets}, nil
}

// onlySecrets returns the Secrets after their namespaces, so that they can be applied before all else.
func onlySecrets(out render.Output) (Stream, error) {
	secrets, _ := out.Objects().Split(secretKind)
	if len(secrets) == 0 {
		return Stream{}, problem.New("there is no Secret to print, since the drivers use an existingSecret").
			WithFix("create that yourself")
	}

	return Stream{Objects: slices.Concat(out.Namespaces, secrets)}, nil
}

// Encrypted returns the objects as YAML, with the Secrets encrypted as if they were files in the current directory.
func (s Stream) Encrypted(ctx context.Context) ([]byte, error) {
	var all []byte

	for _, object := range s.Objects {
		text, err := encryptIfSecret(ctx, object)
		if err != nil {
			return nil, err
		}

		all = append(all, "---\n"...)
		all = append(all, text...)
	}

	return all, nil
}

func encryptIfSecret(ctx context.Context, object render.Object) ([]byte, error) {
	if isSecret(object) {
		return encrypt(ctx, object, fileName(object, SOPS))
	}

	return object.YAML()
}

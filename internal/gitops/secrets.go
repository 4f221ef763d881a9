package gitops

import (
	"context"
	"errors"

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
	cfg, err := p.Config.ReadPasswords(getenv)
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

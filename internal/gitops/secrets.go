package gitops

import "github.com/vsphere-install/vsphere-install/internal/problem"

// Mode says what happens to the credential Secrets.
type Mode string

// The modes.
const (
	Omit     Mode = "omit"
	Inline   Mode = "inline"
	Only     Mode = "only"
	SOPS     Mode = "sops"
	External Mode = "external"
)

// Modes lists them.
func Modes() []string {
	return []string{string(Omit), string(Inline), string(Only), string(SOPS), string(External)}
}

// secretStorage is how a directory holds the Secrets.
type secretStorage struct {
	mode  Mode
	ksops bool
}

// chooseStorage takes the mode from the options. If they have none, it makes sure that this forgotten flag does not
// delete the Secrets of the previous output.
func chooseStorage(dir string, options Options, previous index) (secretStorage, error) {
	switch {
	case options.Mode != "":
		return secretStorage{mode: options.Mode, ksops: options.KSOPS}, nil
	case previous.Mode == SOPS:
		return secretStorage{mode: SOPS, ksops: previous.KSOPS}, nil
	case previous.Mode == Inline:
		return secretStorage{}, problem.New("%s holds the Secrets", dir).
			WithFix("keep them with --secrets inline --yes, or remove them with --secrets omit")
	case options.RotateSecrets:
		return secretStorage{}, problem.New("%s holds no encrypted Secrets to rotate", dir).
			WithFix("add --secrets sops")
	case previous.Mode == External:
		return secretStorage{mode: External}, nil
	default:
		return secretStorage{mode: Omit, ksops: options.KSOPS}, nil
	}
}

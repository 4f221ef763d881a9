package gitops

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/plan"
)

// damage is what is wrong with a Secret's encrypted file, as a phrase that follows the file's name.
type damage string

const (
	intact      damage = ""
	notFromSOPS damage = "is not what sops wrote: it is empty, cut short or edited"
	decrypted   damage = "was found decrypted; if it has been committed like that, change the password in vCenter"
)

// encryptSecrets gives each Secret's file its ciphertext.
func (d *directory) encryptSecrets(ctx context.Context, p *plan.Plan) error {
	for _, name := range slices.Sorted(maps.Keys(d.newFiles)) {
		secret := d.newFiles[name]
		if !secret.IsSecret {
			continue
		}

		ciphertext, err := d.ciphertextOf(ctx, p, name)
		if err != nil {
			return err
		}

		d.newFiles[name] = file{Document: secret.Document, data: ciphertext}
	}

	return nil
}

// ciphertextOf keeps a file's old ciphertext while the settings are the same, since a new one would differ on
// every run.
func (d *directory) ciphertextOf(ctx context.Context, p *plan.Plan, name string) ([]byte, error) {
	secret := d.newFiles[name]
	previous, existed := d.oldFiles[name]

	sameSettings := d.oldIndex.Checksums[secret.Name()] == d.newIndex.Checksums[secret.Name()]
	isCurrent := sameSettings && !d.options.RotateSecrets

	// Only a current file is held against the Secret, since other settings may give other keys.
	found := damageOf(previous)
	if found == intact && isCurrent && checkEncrypted(secret.Document, previous) != nil {
		found = notFromSOPS
	}

	if existed && found != intact {
		d.warnings = append(d.warnings, name+" "+string(found))
	}

	switch {
	case found == intact && isCurrent:
		return previous, nil
	case found == intact && d.options.Check:
		return previous, nil // A check sees the new settings in the index.
	case d.options.Check:
		return secret.data, nil // The placeholder differs from any file, and is never shown.
	default:
		return d.encryptAnew(ctx, p, name)
	}
}

// encryptAnew renders a file's Secret again, this time with its passwords, and encrypts it.
func (d *directory) encryptAnew(ctx context.Context, p *plan.Plan, name string) ([]byte, error) {
	path, wanted := filepath.Join(d.path, name), d.newFiles[name].String()

	plain, err := renderer{plan: p, options: d.options}.render(Only)
	if err != nil {
		return nil, fmt.Errorf("%s must be encrypted anew:\n%w", path, err)
	}

	for _, document := range plain.Documents {
		if document.String() == wanted {
			return encrypt(ctx, document, path)
		}
	}

	return nil, fmt.Errorf("%s is missing from the render with passwords", wanted)
}

// damageOf says why a file is not a Secret's ciphertext, as far as that shows without the key.
func damageOf(text []byte) damage {
	secret, isManifest := parseManifest(text)
	if !isManifest {
		return notFromSOPS
	}

	// A value that is only cut short shows no password.
	isPlain := func(value string) bool { return value != "" && !strings.HasPrefix(value, ciphertextPrefix) }
	mac, _, _ := unstructured.NestedString(secret.Object, "sops", "mac")

	switch {
	case slices.ContainsFunc(dataOf(secret), isPlain):
		return decrypted
	case !isCiphertext(mac):
		return notFromSOPS
	default:
		return intact
	}
}

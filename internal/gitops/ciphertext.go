package gitops

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/render"
)

// encrypt gives each Secret's file its ciphertext. It keeps the old one while the settings are the same, since a
// new one would differ on every run.
func (d *directory) encrypt(ctx context.Context, p *plan.Plan) error {
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		f := d.files[name]
		if !f.isSecret() {
			continue
		}

		secret := f.object.GetName()
		current := d.old.Checksums[secret] == d.index.Checksums[secret] && !d.options.RotateSecrets

		old, there := d.before[name]
		damage := damageOf(old)
		if damage == "" && current && checkEncrypted(f.object, old) != nil { // other settings may give other keys
			damage = notFromSOPS
		}
		if there && damage != "" {
			d.warnings = append(d.warnings, name+" "+damage)
		}

		switch {
		case damage == "" && (current || d.options.Check): // a check sees new settings in the index
			f.data = old
		case d.options.Check: // the stand-in differs from any file, and is never shown
		default:
			var err error
			if f.data, err = d.encryptAnew(ctx, p, name); err != nil {
				return err
			}
		}

		d.files[name] = f
	}

	return nil
}

func (d *directory) encryptAnew(ctx context.Context, p *plan.Plan, name string) ([]byte, error) {
	path := filepath.Join(d.path, name)

	plain, err := Render(p, Only, d.options.Getenv)
	if err != nil {
		return nil, fmt.Errorf("%s must be encrypted anew:\n%w", path, err)
	}

	i := slices.IndexFunc(plain.Objects, func(o render.Object) bool { return o.String() == d.files[name].object.String() })

	return encrypt(ctx, plain.Objects[i], path)
}

const notFromSOPS = "is not what sops wrote: it is empty, cut short or edited"

// damageOf says why a file is not a Secret's ciphertext, as far as that shows without the key, or returns "".
func damageOf(text []byte) string {
	var file struct {
		Data       map[string]string `json:"data"`
		StringData map[string]string `json:"stringData"`
		SOPS       struct {
			MAC string `json:"mac"`
		} `json:"sops"`
	}
	if yaml.Unmarshal(text, &file) != nil {
		return notFromSOPS
	}

	for _, value := range slices.Concat(slices.Collect(maps.Values(file.Data)), slices.Collect(maps.Values(file.StringData))) {
		if value != "" && !strings.HasPrefix(value, "ENC[") {
			return "was found decrypted; if it has been committed like that, change the password in vCenter"
		}
	}

	if !isCiphertext(file.SOPS.MAC) {
		return notFromSOPS
	}

	return ""
}

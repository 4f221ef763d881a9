package roles

import (
	"embed"
	"slices"
	"strings"
	"text/template"

	"al.essio.dev/pkg/shellescape"

	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/script"
)

// Format is the tool that the administrator works with.
type Format string

// The formats.
const (
	Govc      Format = "govc"
	PowerCLI  Format = "powercli"
	Terraform Format = "terraform"
)

// Formats lists the names of all.
func Formats() []string { return []string{string(Govc), string(PowerCLI), string(Terraform)} }

//go:embed templates
var templateFiles embed.FS

// Write returns the plan as a script.
func (p Plan) Write(format Format) (string, error) {
	err := p.refuseIfUnsafe(format)
	if err != nil {
		return "", err
	}

	templates, err := template.New("").Funcs(functions(format)).ParseFS(templateFiles, "templates/*")
	if err != nil {
		return "", err
	}

	var text strings.Builder

	err = templates.ExecuteTemplate(&text, string(format)+".tmpl", p)

	return text.String(), err
}

// refuseIfUnsafe refuses Terraform for an account that was seen to have rights which it would lose. The provider
// cannot read a permission before it replaces it.
func (p Plan) refuseIfUnsafe(format Format) error {
	if format != Terraform {
		return nil
	}

	for _, vc := range p.VCenters {
		i := slices.IndexFunc(vc.Accounts, func(account *Account) bool { return len(account.otherPrivileges) > 0 })
		if i >= 0 {
			return problem.New("in %s, %s has more rights than the drivers need, such as %s, and Terraform would "+
				"take them away", vc.Server, vc.Accounts[i].Username, vc.Accounts[i].otherPrivileges[0]).
				WithFix("use --format govc or --format powercli, which keep them")
		}
	}

	return nil
}

func functions(format Format) template.FuncMap {
	quote, comment := shellescape.Quote, wrappedComment

	switch format {
	case PowerCLI:
		quote, comment = quotePowerShell, asciiComment
	case Terraform:
		quote = quoteHCL
	case Govc:
	}

	return template.FuncMap{
		"quote":    quote,
		"comment":  comment,
		"join":     strings.Join,
		"lower":    strings.ToLower,
		"number":   func(index int) int { return index + 1 },
		"govcIsAt": func() string { return script.GovcIsAt },
	}
}

package roles

import (
	"embed"
	"strings"
	"text/template"

	"al.essio.dev/pkg/shellescape"
	"github.com/Masterminds/sprig/v3"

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
	templates, err := template.New("").Funcs(functions(format)).ParseFS(templateFiles, "templates/*")
	if err != nil {
		return "", err
	}

	var text strings.Builder

	err = templates.ExecuteTemplate(&text, string(format)+".tmpl", p)

	return text.String(), err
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
		"indent":   sprig.TxtFuncMap()["indent"],
		"join":     strings.Join,
		"lower":    strings.ToLower,
		"number":   func(index int) int { return index + 1 },
		"govcIsAt": func() string { return script.GovcIsAt },
	}
}

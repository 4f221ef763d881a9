package gitops

import (
	"cmp"
	"context"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/externalsecret"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/render"
)

// Output is a plan's documents, for standard output or for the files of a directory.
type Output struct {
	Documents []bootstrap.Document
	// Omitted are the Secrets that the user must create.
	Omitted []bootstrap.Document
	// Notes say what to do with the output for a system that creates the cluster.
	Notes string
	// Entry says what the ExternalSecrets read. It is empty if there are none.
	Entry string
}

// Render returns the documents that a mode prints. Omit and External work without the passwords.
func Render(p *plan.Plan, options Options) (Output, error) {
	out, err := renderer{plan: p, options: options}.render(cmp.Or(options.Mode, Omit))
	if err != nil {
		return Output{}, err
	}

	out.Documents, err = bootstrap.ForOneFile(options.For, out.Documents)

	return out, err
}

// renderer takes a plan's objects through the wrapping for a system, and then through a mode.
type renderer struct {
	plan    *plan.Plan
	options Options
	// previous returns the objects of a directory's old output. It is nil for standard output.
	previous func() render.Objects
}

func (r renderer) render(mode Mode) (Output, error) {
	switch mode {
	case Omit:
		return r.withoutSecrets()
	case External:
		return r.withExternalSecrets()
	case Only:
		return r.onlySecrets()
	default:
		return r.withPasswords()
	}
}

func (r renderer) wrap(objects render.Objects) (Output, error) {
	target, err := bootstrap.TargetOf(r.options.For, r.plan)
	if err != nil {
		return Output{}, err
	}

	if r.previous != nil {
		keepNewerCRDs(objects, r.previous)
	}

	documents, err := bootstrap.Wrap(target, objects)
	if err != nil {
		return Output{}, err
	}

	notes, err := target.Notes()

	return Output{Documents: documents, Notes: notes}, err
}

func (r renderer) withPasswords() (Output, error) {
	cfg, err := r.plan.Config.ReadPasswords(r.options.Getenv)
	if err != nil {
		return Output{}, err
	}

	rendered, err := r.plan.Render(cfg)
	if err != nil {
		return Output{}, err
	}

	return r.wrap(rendered.Objects())
}

func (r renderer) withoutSecrets() (Output, error) {
	rendered, err := r.plan.Preview()
	if err != nil {
		return Output{}, err
	}

	out, err := r.wrap(rendered.Objects())

	out.Omitted = slices.DeleteFunc(slices.Clone(out.Documents), isNoSecret)
	out.Documents = slices.DeleteFunc(out.Documents, isSecret)

	return out, err
}

// onlySecrets returns the Secrets after their namespaces, so that they can be applied before all else.
func (r renderer) onlySecrets() (Output, error) {
	out, err := r.withPasswords()
	if err != nil {
		return Output{}, err
	}

	if !slices.ContainsFunc(out.Documents, isSecret) {
		return Output{}, problem.New("there is no Secret to print, since the drivers use an existingSecret").
			WithFix("create that yourself")
	}

	isOther := func(document bootstrap.Document) bool { return !document.IsSecret && document.GetKind() != "Namespace" }

	return Output{Documents: slices.DeleteFunc(out.Documents, isOther)}, nil
}

func (r renderer) withExternalSecrets() (Output, error) {
	entry := externalsecret.EntryOf(r.plan)

	objects, err := entry.Render()
	if err != nil {
		return Output{}, err
	}

	out, err := r.wrap(objects)
	if err != nil {
		return Output{}, err
	}

	for i, document := range out.Documents {
		if !document.IsSecret {
			continue
		}

		out.Documents[i], err = entry.Replace(document)
		if err != nil {
			return Output{}, err
		}
	}

	out.Entry = entry.String()

	return out, nil
}

func isSecret(document bootstrap.Document) bool { return document.IsSecret }

func isNoSecret(document bootstrap.Document) bool { return !document.IsSecret }

// Objects returns the documents without what is known about them.
func (o Output) Objects() render.Objects {
	var objects render.Objects
	for _, document := range o.Documents {
		objects = append(objects, document.Object)
	}

	return objects
}

// Encrypted returns the documents as YAML, with the Secrets encrypted as if they were files in the current directory.
func (o Output) Encrypted(ctx context.Context) ([]byte, error) {
	var all []byte

	for _, document := range o.Documents {
		text, err := encryptIfSecret(ctx, document)
		if err != nil {
			return nil, err
		}

		all = append(all, "---\n"...)
		all = append(all, text...)
	}

	return all, nil
}

func encryptIfSecret(ctx context.Context, document bootstrap.Document) ([]byte, error) {
	if document.IsSecret {
		return encrypt(ctx, document, fileName(document, SOPS))
	}

	return document.YAML()
}

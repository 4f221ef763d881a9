package importer

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// finish removes what our charts have by default, and says what the file still lacks.
func (im *importer) finish() (*Result, error) {
	defaults, err := chartDefaults()
	if err != nil {
		return nil, err
	}

	im.trimPods(defaults)
	im.chooseImages()
	im.Config.Images.PullPolicy = unless(defaults.Images.PullPolicy, im.Config.Images.PullPolicy)

	if err := im.checkFile(); err != nil {
		return nil, err
	}

	im.Skipped = im.skippedLines()

	return &im.Result, nil
}

// checkFile reads the file as the other commands will. A value that they would refuse stays in it, since the file would
// mean something else without it, such as another datastore.
func (im *importer) checkFile() error {
	text, err := im.Config.YAML(nil)
	if err != nil {
		return err
	}

	root, err := yamlfile.ParseOne("the result", text)
	if err != nil {
		return err
	}

	if err := im.checkValues(root, ""); err != nil {
		return err
	}

	_, err = config.Load([]config.File{{Data: text}}, nil)
	for _, p := range problem.ListOf(err) {
		im.step("%s", p.At(problem.Place{}, p.Key))
	}

	return nil
}

// checkValues notes each placeholder below a key, and refuses a value that has run into a password.
func (im *importer) checkValues(node *yaml.Node, key string) error {
	if redact.Settings(node.Value) != node.Value {
		return problem.New("%s would hold a password, as after a lost quote or line end in its source", key).
			WithFix("correct the source")
	}

	if found := anyPlaceholderIn(node.Value); found != "" {
		im.step("%s: it holds a template's placeholder, %q; write the real value", key, found)
	}

	var problems []error

	for _, pair := range yamlfile.Pairs(node) {
		problems = append(problems, im.checkValues(pair.Value, schema.Join(key, pair.Key.Value)))
	}

	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			problems = append(problems, im.checkValues(item, fmt.Sprintf("%s[%d]", key, i)))
		}
	}

	return errors.Join(problems...)
}

// anyPlaceholderIn passes over $(NAME), with which Kubernetes itself refers to a container's variable.
func anyPlaceholderIn(value string) string {
	if strings.HasPrefix(value, "$(") {
		return ""
	}

	return placeholder.FindString(value)
}

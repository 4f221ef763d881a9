package importer

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	templateValue  = regexp.MustCompile(`\.Values\.(\w+(?:\.\w+)*)`)
)

// rancherDefault returns what the CSI chart has for a key that a template may name.
func rancherDefault(key string) string {
	switch key {
	case "vCenter.port":
		return "443"
	case "vCenter.insecureFlag":
		return "1"
	default:
		return ""
	}
}

// fillInTemplate replaces each action by the value that it names, or by nothing. It never runs the template.
func fillInTemplate(template string, values *tree, clusterID string) string {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`)

	return templateAction.ReplaceAllStringFunc(template, func(action string) string {
		match := templateValue.FindStringSubmatch(action)

		isCondition := strings.HasPrefix(strings.TrimLeft(action, "{- "), "if ")
		if match == nil || isCondition {
			return ""
		}

		key := match[1]

		value := cmp.Or(values.takeText(key), rancherDefault(key))
		if strings.Contains(action, rancherOwnID) && strings.Contains(action, rancherCattleID) {
			value = clusterID
		}

		if strings.Contains(action, "quote") {
			return `"` + escaper.Replace(value) + `"`
		}

		return escaper.Replace(value)
	})
}

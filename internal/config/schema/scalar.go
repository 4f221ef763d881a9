package schema

import (
	"encoding/json"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// readScalar reads the text as typed, so that what YAML would take for a number or a boolean survives.
// It returns nil for a value that counts as not set.
func readScalar(t *Type, typed string, source Source) (json.RawMessage, error) {
	trimmed := strings.TrimSpace(typed)

	switch {
	case t.Kind == Bool:
		return readBool(trimmed)
	case t.Kind == Int, t.Kind == IntOrText && isWholeNumber(trimmed):
		return readInt(t, trimmed)
	default:
		return readText(t, typed, source)
	}
}

// ParseBool reads the ways in which YAML, INI files and shells spell true and false.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "y", "1":
		return true, nil
	case "false", "no", "off", "n", "0":
		return false, nil
	default:
		return false, problem.New("%q is neither true nor false", text).WithFix("write one of those")
	}
}

func readBool(text string) (json.RawMessage, error) {
	value, err := ParseBool(text)
	if err != nil {
		return nil, err
	}

	return json.Marshal(value)
}

func isWholeNumber(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)

	return err == nil
}

func readInt(t *Type, text string) (json.RawMessage, error) {
	lowest, highest := ptr.Deref(t.Min, math.MinInt32), ptr.Deref(t.Max, math.MaxInt32)
	number, err := strconv.ParseInt(text, 10, 64)

	switch {
	case err != nil:
		return nil, problem.New("%q is not a whole number", text).WithFix("write one")
	case number < lowest:
		return nil, problem.New("%d is too small", number).WithFix("write at least %d", lowest)
	case number > highest:
		return nil, problem.New("%d is too large", number).WithFix("write at most %d", highest)
	default:
		return json.Marshal(number)
	}
}

func readText(t *Type, typed string, source Source) (json.RawMessage, error) {
	text, err := cleanText(t, typed, source)
	if err != nil {
		return nil, err
	}

	// As in the charts' defaults, "" stands for "not set" where a text is constrained.
	isConstrained := t.Format != nil || t.Enum != nil
	if text == "" && isConstrained {
		return nil, nil
	}

	return json.Marshal(text)
}

// cleanText returns a text in the form that the charts take.
func cleanText(t *Type, text string, source Source) (string, error) {
	formatTrims := t.Format != nil && !t.Format.Verbatim
	if t.Enum != nil || formatTrims {
		text = strings.TrimSpace(text)
	}

	// A secret passes through Helm's engine in base64, so it may hold anything.
	isSecret := t.Format != nil && t.Format.Secret

	switch {
	case text == "":
		return "", nil
	case isAlteredByHelm(text) && !isSecret:
		return "", problem.New(`it holds "<no value>" or the character U+0085, which Helm's engine would drop`).
			WithFix("remove that")
	case t.Enum != nil:
		return chooseFrom(t.Enum, text)
	case t.Format != nil:
		return t.Format.apply(text, source)
	default:
		return text, nil
	}
}

func isAlteredByHelm(text string) bool {
	return strings.Contains(text, "<no value>") || strings.Contains(text, "\u0085")
}

// chooseFrom returns the choice that a text names, in any case.
func chooseFrom(choices []string, text string) (string, error) {
	for _, choice := range choices {
		if strings.EqualFold(choice, text) {
			return choice, nil
		}
	}

	return "", problem.New("%q is not allowed", text).WithFix("write one of %s", strings.Join(choices, ", "))
}

// apply checks a text against the format, and returns its clean form.
func (f *Format) apply(text string, source Source) (string, error) {
	switch {
	case f.Secret && source.Flag:
		return "", problem.New("a password on the command line ends up in the shell's history and the process list").
			WithFix("use passwordEnv or passwordFile")
	case f.Path && !filepath.IsAbs(text):
		return filepath.Join(source.Dir, text), nil
	case f.Clean != nil:
		return f.Clean(text)
	case !f.matches(text):
		return "", problem.New("%q is not allowed here", text).WithFix("write %s", f.Hint)
	default:
		return text, nil
	}
}

package render

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Problem is a value that cannot work.
type Problem struct {
	// Key is a path such as "vcenters[0].username".
	Key, Message string
	// Cause and Fix are the two parts of Message. Fix may be empty.
	Cause, Fix string
}

func newProblem(key, cause, fix string) Problem {
	message := problem.Problem{Cause: cause, Fix: fix}

	return Problem{Key: key, Message: message.Error(), Cause: cause, Fix: fix}
}

// Problems is the error for values that cannot work.
type Problems []Problem

func (all Problems) Error() string {
	lines := make([]string, len(all))
	for i, p := range all {
		lines[i] = p.Key + ": " + p.Message
	}

	return strings.Join(lines, "\n")
}

// refusal returns the error for a single problem.
func refusal(key, cause, fix string) error { return Problems{newProblem(key, cause, fix)} }

// A template can fail only with a text. The helper "vsphere.failOnProblems" of the library chart gives each problem
// two lines: "- KEY: CAUSE", and "  fix: FIX".
//
// The chart of an older Helm release, which a rollback renders, writes no second line. All its text is then the cause.
var chartProblem = regexp.MustCompile(`(?m)^- (\S+): (.*)(?:\n  fix: (.*))?$`)

// chartError turns the failure of a chart into Problems, if it lists any.
func chartError(name string, err error) error {
	var problems Problems
	for _, match := range chartProblem.FindAllStringSubmatch(err.Error(), -1) {
		key, cause, fix := match[1], match[2], match[3]
		problems = append(problems, newProblem(key, cause, fix))
	}

	if len(problems) == 0 {
		return fmt.Errorf("rendering %s: %w", name, err)
	}

	return problems
}

// joinProblems merges the charts' errors, and reports once what both have found. Any other error comes first.
func joinProblems(errs ...error) error {
	var all Problems

	for _, err := range errs {
		if err == nil {
			continue
		}

		problems, areProblems := errors.AsType[Problems](err)
		if !areProblems {
			return err
		}

		for _, p := range problems {
			if !slices.ContainsFunc(all, p.isSame) {
				all = append(all, p)
			}
		}
	}

	if len(all) == 0 {
		return nil
	}

	return all
}

// isSame ignores the fix, in which each chart names its own keys.
func (p Problem) isSame(other Problem) bool { return p.Key == other.Key && p.Cause == other.Cause }

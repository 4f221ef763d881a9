package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// groups puts together the findings that are the same but for their subject.
func groups(findings []*Finding) (all [][]*Finding) {
	index := map[[3]string]int{}
	for _, f := range findings {
		key := [3]string{f.ID, string(f.Status), f.kind}
		switch {
		case f.Status == Unknown: // one reason often blinds many checks
			key[0] = ""
		case f.kind == "%s":
			key[2] = f.Message
		}
		if _, ok := index[key]; !ok {
			index[key], all = len(all), append(all, nil)
		}
		all[index[key]] = append(all[index[key]], f)
	}
	return all
}

func subjects(group []*Finding) string {
	if len(group) == 1 {
		return group[0].Subject
	}
	return fmt.Sprintf("%s and %d more", group[0].Subject, len(group)-1)
}

// Text returns the findings that are not passes. paint may colour a status.
func (r Report) Text(paint func(Status, string) string) string {
	var b strings.Builder
	for _, group := range groups(r.Only(func(f *Finding) bool { return f.Status != Pass }).Checks) {
		status := group[0].Status

		// Names from vCenter and the cluster may hold anything, so only the label gets escape sequences.
		b.WriteString(paint(status, strings.ToUpper(string(status))) + " " + redact.Printable(textOf(group)))
	}

	return b.String()
}

func textOf(group []*Finding) string {
	var b strings.Builder

	f := group[0]
	var others, symptoms []string
	for _, member := range group {
		symptoms = append(symptoms, member.Symptoms...)
		if f.Status == Unknown {
			others = append(others, member.ID)
		} else if member != f {
			others = append(others, member.Subject)
		}
	}
	if f.Status == Unknown {
		fmt.Fprintf(&b, "%s\n    not checked: %s\n", f.Message, strings.Join(slices.Compact(others), ", "))
	} else {
		fmt.Fprintf(&b, "[%s] %s: %s\n", f.ID, f.Subject, f.Message)
	}
	if f.Status != Unknown && len(others) > 0 {
		fmt.Fprintf(&b, "    likewise: %s\n", Some(others))
	}
	for _, symptom := range symptoms[:min(len(symptoms), 6)] {
		fmt.Fprintf(&b, "    seen as: %s\n", symptom)
	}
	if f.Remedy != "" {
		label := "fix"
		if slices.ContainsFunc(group, func(other *Finding) bool { return other.Remedy != f.Remedy }) && f.Status != Unknown {
			label = "fix for the first (-o json has each)"
		}
		fmt.Fprintf(&b, "    %s: %s\n", label, strings.ReplaceAll(f.Remedy, "\n", "\n      "))
	}
	return b.String()
}

// Summary counts the checks by their worst status.
func (r Report) Summary() string {
	counts, counted := map[Status]int{}, map[string]bool{}
	for _, f := range r.Checks {
		if !counted[f.ID] {
			counted[f.ID] = true
			counts[f.Status]++
		}
	}
	return fmt.Sprintf("Checks: %d failed, %d warned, %d unknown, %d passed.", counts[Fail], counts[Warn], counts[Unknown], counts[Pass])
}

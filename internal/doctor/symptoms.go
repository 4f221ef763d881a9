package doctor

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// observation is a log or a run of events, in which errors may show.
type observation struct {
	// driver is empty for the events of claims.
	driver driver.Name
	// proves is true where an error cannot be an old or a harmless one.
	proves  bool
	subject string
	lines   []string
	quote   func(line string) string
}

func (e *Evidence) observations() (all []observation) {
	events := func(d driver.Name, events []corev1.Event, about func(corev1.ObjectReference) bool) {
		o := observation{driver: d, quote: e.quote}
		for _, event := range events {
			if on := event.InvolvedObject; event.Type == corev1.EventTypeWarning && about(on) {
				o.lines = append(o.lines, fmt.Sprintf("%s %s: %s: %s", strings.ToLower(on.Kind), on.Name, event.Reason, event.Message))
			}
		}
		all = append(all, o)
	}
	for _, w := range e.live() {
		for _, log := range e.Running[w].Logs {
			// Every CPI logs one failed login as it starts.
			all = append(all, observation{w.Role.Driver(), !log.Healthy && w.Role != driver.RoleCPI, w.String(), log.Lines.Value,
				func(line string) string { return e.quoteLog(log, line) }})
		}
		events(w.Role.Driver(), e.Running[w].Events.Value, func(on corev1.ObjectReference) bool { return strings.HasPrefix(on.Name, w.Name) })
	}
	events("", e.ClaimEvents.Value, func(corev1.ObjectReference) bool { return true })
	return all
}

// useObservations puts the errors that a check knows under its finding. Where the check could not
// look for itself, such an error becomes the finding.
func (r *report) useObservations(observed []observation) {
	if r.check.symptom || r.check.ID == "claim-resize" { // which matches events with their claims itself
		return
	}
	for _, o := range observed {
		line, found := lastWith(o.lines, r.check.Errors)
		if !found {
			continue
		}
		i := slices.IndexFunc(r.findings, func(f *Finding) bool {
			return f.Status != Unknown && (f.driver == "" || o.driver == "" || f.driver == o.driver)
		})
		if i < 0 && r.check.byLog && o.proves && slices.ContainsFunc(r.findings, func(f *Finding) bool { return f.Status == Unknown }) {
			r.findings = nil
			r.fail(o.subject, "its log shows this fault. %s", r.check.Cause).stopping(o.driver)
			i = 0
		}
		if i >= 0 {
			r.findings[i].addSymptom(o.quote(line))
		}
	}
}

// addSymptom keeps one of the lines that differ only in their pod.
func (f *Finding) addSymptom(text string) {
	_, message, _ := strings.Cut(text, ": ")
	if !slices.ContainsFunc(f.Symptoms, func(have string) bool { return strings.HasSuffix(have, message) }) {
		f.Symptoms = append(f.Symptoms, text)
	}
}

// foldSymptoms moves the findings that are only consequences under the failures that stop their driver.
func (e *Evidence) foldSymptoms(reports []*report, observed []observation) map[*report]bool {
	causesOf := func(d driver.Name) (causes []*Finding) {
		for _, r := range reports {
			for _, f := range r.findings {
				first := !slices.ContainsFunc(causes, func(c *Finding) bool { return c.ID == f.ID && c.kind == f.kind })
				if f.Status == Fail && f.stops && (f.driver == d || f.driver == "") && first {
					causes = append(causes, f)
				}
			}
		}
		return causes
	}
	causes := map[driver.Name][]*Finding{driver.CPI: causesOf(driver.CPI), driver.CSI: causesOf(driver.CSI)}
	if causes[driver.CSI] == nil && slices.ContainsFunc(e.Cluster.Nodes, func(n corev1.Node) bool { return kubeapi.IsUninitialized(&n) }) {
		causes[driver.CSI] = causes[driver.CPI] // its controller cannot be placed on tainted nodes
	}

	folded := map[*report]bool{}
	for _, r := range reports {
		if !r.check.symptom {
			continue
		}
		for _, group := range groups(r.findings) {
			for _, cause := range causes[group[0].driver] {
				cause.addSymptom(subjects(group) + ": " + group[0].Message)
			}
		}
		for _, o := range observed {
			line, found := lastWith(o.lines, r.check.Errors)
			under := causes[o.driver]
			if under == nil {
				under = r.findings[:min(len(r.findings), 1)]
			}
			for _, f := range under {
				if found && o.proves {
					f.addSymptom(o.quote(line))
				}
			}
		}
		before := len(r.findings)
		r.findings = slices.DeleteFunc(r.findings, func(f *Finding) bool { return causes[f.driver] != nil })
		folded[r] = len(r.findings) < before
	}
	return folded
}

func (e *Evidence) quoteLog(log Log, line string) string {
	var entry struct{ Msg string }
	if json.Unmarshal([]byte(line), &entry) == nil && entry.Msg != "" {
		line = entry.Msg
	}
	return shorten(fmt.Sprintf("%s/%s: %s", log.Pod, log.Container, e.filter.Line(line)))
}

// quote makes other people's text fit to show. At debug level, the CSI driver logs its config.
func (e *Evidence) quote(text string) string { return shorten(e.filter.Line(text)) }

// shorten makes one line of the text, and cuts a long one in the middle: a wrapped error ends with its cause.
func shorten(text string) string {
	const head, tail = 150, 150

	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) <= head+tail {
		return string(runes)
	}

	return string(runes[:head]) + "…" + string(runes[len(runes)-tail:])
}

package doctor

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// observation is a log or a run of events, in which errors may show.
type observation struct {
	// workload is nil for the events of PVCs.
	workload *evidence.Workload
	// source is put before a line that is quoted.
	source string
	lines  []string
	// proves is true where an error cannot be an old or a harmless one.
	proves bool
}

func (v *view) observations() []observation {
	var all []observation

	for _, w := range v.knownWorkloads() {
		if w.Running == nil {
			continue
		}

		for _, log := range w.Running.Logs.Value {
			all = append(all, observation{
				workload: w,
				source:   sourceOf(log),
				lines:    log.Lines.Value,
				// Every CPI logs one failed login as it starts.
				proves: !log.PodReady && w.Role != driver.RoleCPI,
			})
		}

		all = append(all, observation{workload: w, lines: eventLines(w.Running.Events.Value)})
	}

	return append(all, observation{lines: eventLines(v.PVCEvents.Value)})
}

func sourceOf(log evidence.Log) string { return log.Pod + "/" + log.Container + ": " }

func eventLines(events []corev1.Event) []string {
	var lines []string

	for _, event := range events {
		kind, name := strings.ToLower(event.InvolvedObject.Kind), event.InvolvedObject.Name
		lines = append(lines, fmt.Sprintf("%s %s: %s: %s", kind, name, event.Reason, event.Message))
	}

	return lines
}

// lastWith quotes the last line that has one of the fragments.
func (o observation) lastWith(fragments []string) (string, bool) {
	for _, line := range slices.Backward(o.lines) {
		if hasAny(line, fragments) {
			return shorten(o.source + line), true
		}
	}

	return "", false
}

func hasAny(line string, fragments []string) bool {
	// An error that is quoted inside a log line has its own quotes escaped.
	plain := strings.ReplaceAll(line, `\"`, `"`)

	return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(plain, fragment) })
}

// useObservations puts the errors that a check knows under its finding. Where the check could not look for itself,
// such an error becomes the finding.
func (r *recorder) useObservations(observed []observation) {
	if r.check.findsSymptoms || r.check.quotesItself {
		return
	}

	for _, o := range observed {
		line, found := o.lastWith(r.check.Errors)
		if !found {
			continue
		}

		f := r.findingFor(o)
		if f == nil && o.proves && r.check.provenByLog && r.has(Unknown) {
			r.findings = slices.DeleteFunc(r.findings, func(f *Finding) bool { return f.Status == Unknown })
			f = r.fail(workloadSubject(o.workload), "its log shows this fault. %s", r.check.Cause).
				stopping(o.workload.Role.Driver())
		}

		if f != nil {
			f.addSymptom(line)
		}
	}
}

// findingFor returns the first finding that can be the cause of an observation, or nil.
func (r *recorder) findingFor(o observation) *Finding {
	for _, f := range r.findings {
		fitsDriver := o.workload == nil || f.isAbout(o.workload.Role.Driver())
		if fitsDriver && f.Status != Unknown && !f.isDormant() {
			return f
		}
	}

	return nil
}

// addSymptom keeps one of the lines that differ only in their pod.
func (f *Finding) addSymptom(text string) {
	_, message, _ := strings.Cut(text, ": ")

	isKnown := slices.ContainsFunc(f.Symptoms, func(known string) bool { return strings.HasSuffix(known, message) })
	if !isKnown {
		f.Symptoms = append(f.Symptoms, text)
	}
}

// causes are the failures that symptoms are blamed on.
type causes struct {
	ofDriver map[driver.Name][]*Finding
	ofObject map[evidence.Object][]*Finding
}

func (v *view) causesAmong(recorders []*recorder) causes {
	found := causes{ofDriver: map[driver.Name][]*Finding{}, ofObject: map[evidence.Object][]*Finding{}}

	for _, r := range recorders {
		for _, f := range r.findings {
			if f.Status == Fail {
				found.add(f)
			}
		}
	}

	// The CSI controller cannot be placed on nodes that still wait for the CPI.
	if found.ofDriver[driver.CSI] == nil && v.hasWaitingNode() {
		found.ofDriver[driver.CSI] = found.ofDriver[driver.CPI]
	}

	return found
}

func (v *view) hasWaitingNode() bool {
	return slices.ContainsFunc(v.nodes(), func(node corev1.Node) bool { return kubeapi.IsUninitialized(&node) })
}

// add takes only the first of the findings that differ in nothing but their subject.
func (c causes) add(f *Finding) {
	isLike := func(other *Finding) bool { return other.ID == f.ID && other.pattern == f.pattern }

	for _, name := range f.stops {
		if !slices.ContainsFunc(c.ofDriver[name], isLike) {
			c.ofDriver[name] = append(c.ofDriver[name], f)
		}
	}

	for _, object := range f.explains {
		if !slices.ContainsFunc(c.ofObject[object], isLike) {
			c.ofObject[object] = append(c.ofObject[object], f)
		}
	}
}

// of returns the causes of a symptom.
func (c causes) of(symptom *Finding) []*Finding {
	var found []*Finding

	for _, name := range symptom.concerns {
		found = append(found, c.ofDriver[name]...)

		for _, cause := range c.ofObject[ptr.Deref(symptom.Object, evidence.Object{})] {
			if cause.isAbout(name) && !slices.Contains(found, cause) {
				found = append(found, cause)
			}
		}
	}

	return found
}

// foldSymptoms moves the findings that are only consequences under the failures that explain them.
func (v *view) foldSymptoms(recorders []*recorder, observed []observation) {
	causes := v.causesAmong(recorders)

	for _, r := range recorders {
		if r.check.findsSymptoms {
			r.foldUnder(causes)
			r.quoteUnder(causes, observed)
		}
	}
}

func (r *recorder) foldUnder(causes causes) {
	for _, group := range groups(r.findings) {
		explained := map[*Finding][]*Finding{}

		for _, symptom := range group {
			for _, cause := range causes.of(symptom) {
				explained[cause] = append(explained[cause], symptom)
			}
		}

		for cause, symptoms := range explained {
			cause.addSymptom(summarizeGroup(symptoms))

			r.isExplained = true
		}
	}

	r.findings = slices.DeleteFunc(r.findings, func(f *Finding) bool { return len(causes.of(f)) > 0 })
}

func summarizeGroup(group []*Finding) string {
	first := group[0]
	if len(group) == 1 {
		return first.Label() + ": " + first.Message
	}

	return fmt.Sprintf("%s and %d more: %s", first.Label(), len(group)-1, first.Message)
}

// quoteUnder puts the errors that a symptom check knows under their causes, or else under its own first finding.
func (r *recorder) quoteUnder(causes causes, observed []observation) {
	for _, o := range observed {
		line, found := o.lastWith(r.check.Errors)
		if !found || !o.proves {
			continue
		}

		under := causes.ofDriver[o.workload.Role.Driver()]
		if own := r.findingFor(o); under == nil && own != nil {
			under = []*Finding{own}
		}

		for _, f := range under {
			f.addSymptom(line)
		}
	}
}

// shorten makes one line of the text, and cuts a long one in the middle: a wrapped error ends with its cause.
func shorten(text string) string {
	const head, tail = 150, 150

	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) <= head+tail {
		return string(runes)
	}

	return string(runes[:head]) + "…" + string(runes[len(runes)-tail:])
}

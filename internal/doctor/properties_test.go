package doctor

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// This file has what must hold for all checks, on any evidence.

func TestEveryCheckIsDescribed(t *testing.T) {
	ids := map[string]bool{}

	for _, check := range Checks() {
		if slices.Contains([]string{check.ID, check.Title, check.Idle, check.Cause, check.Fix.Advice}, "") {
			t.Errorf("the check %q lacks its ID, Title, Idle, Cause or Fix", check.ID)
		}

		if ids[check.ID] {
			t.Errorf("two checks have the ID %s", check.ID)
		}

		ids[check.ID] = true
	}
}

func TestNothingPassesOnEmptyEvidence(t *testing.T) {
	for _, e := range []*evidence.Evidence{{}, {Preflight: true}} {
		report := Diagnose(e, nil)
		others := report.Only(func(f *Finding) bool { return f.Status != Unknown }).Checks

		if len(others) > 0 || len(report.Checks) == 0 {
			t.Errorf("with Preflight %t, all must be unknown, but there are:\n%s", e.Preflight, describe(others))
		}
	}
}

func TestAHealthySiteHasNoFindings(t *testing.T) {
	for name, stage := range healthyStages() {
		e := healthyWith(t, stage)

		if report := Diagnose(e, nil); report.Reaches(Unknown) {
			t.Errorf("%s:\n%s", name, describe(report.Only(isNoPass).Checks))
		}

		requireSameFromFile(t, e)
	}
}

func TestWhatIsNotSeenIsNoFault(t *testing.T) {
	t.Parallel()

	for name, stage := range healthyStages() {
		e := healthyWith(t, stage)

		withoutEachPart(e, func(part string) {
			if report := Diagnose(e, nil); report.Reaches(Warn) {
				t.Errorf("%s, without %s:\n%s", name, part, describe(report.Only(isFault).Checks))
			}
		})
	}
}

func healthyStages() map[string]change {
	return map[string]change{
		"installed":              together(),
		"installed, and no file": noFile,
		"before an upgrade":      beforeInstall,
		"before a first install": together(noVolumes, notInstalled, beforeInstall),
	}
}

func isNoPass(f *Finding) bool { return f.Status != Pass }
func isFault(f *Finding) bool  { return f.Status == Fail || f.Status == Warn }

// requireNoBlindPass takes evidence on which a check fires. Seeing less must not make the fault go away.
func requireNoBlindPass(t *testing.T, id string, e *evidence.Evidence) {
	t.Helper()

	checks := Checks()
	check := &checks[slices.IndexFunc(checks, func(c Check) bool { return c.ID == id })]

	withoutEachPart(e, func(part string) {
		// Only the check itself runs here, since a whole diagnosis for each part would take seconds.
		v := newView(e)
		if len(v.runCheck(check).findings) > 0 {
			return
		}

		if findings := findingsOf(id, e); !slices.ContainsFunc(findings, isNoPass) {
			t.Errorf("without %s, the fault is gone:\n%s", part, describe(findings))
		}
	})
}

// withoutEachPart calls try while each part that was seen is, in turn, not collected.
func withoutEachPart(e *evidence.Evidence, try func(part string)) {
	eachPart(reflect.ValueOf(e), "", func(path string, part reflect.Value) {
		saved := reflect.ValueOf(part.Interface())

		part.SetZero()
		try(path)
		part.Set(saved)
	})
}

// eachPart visits every evidence.Part that was seen, also inside another.
func eachPart(value reflect.Value, path string, visit func(string, reflect.Value)) {
	switch value.Kind() {
	case reflect.Pointer:
		eachPart(value.Elem(), path, visit)
	case reflect.Slice:
		for i := range value.Len() {
			eachPart(value.Index(i), fmt.Sprintf("%s[%d]", path, i), visit)
		}
	case reflect.Struct:
		kind := value.Type()
		if kind.PkgPath() != reflect.TypeFor[evidence.Evidence]().PkgPath() {
			return
		}

		if strings.HasPrefix(kind.Name(), "Part[") && value.FieldByName("Seen").Bool() {
			visit(path, value)
		}

		for i := range kind.NumField() {
			eachPart(value.Field(i), path+"."+kind.Field(i).Name, visit)
		}
	default:
	}
}

func TestPartsAreFoundAtEveryDepth(t *testing.T) {
	var parts []string

	withoutEachPart(healthyWith(t), func(part string) { parts = append(parts, part) })

	for _, want := range []string{
		".File",
		".Logins[0].Session",
		".Cluster.Installed.Value[1].Config",
		".Drivers[1].Workloads.Value[0].Running.Logs.Value[1].Lines",
	} {
		if !slices.Contains(parts, want) {
			t.Errorf("%s is not among %q", want, parts)
		}
	}
}

// requireSameFromFile saves evidence, and compares the whole report from that file with the one from before.
func requireSameFromFile(t *testing.T, e *evidence.Evidence) {
	t.Helper()

	data, err := e.Encode("test")
	if err != nil {
		t.Fatal(err)
	}

	decoded, err := evidence.Decode("saved.json", data)
	if err != nil {
		t.Fatal(err)
	}

	got, want := Diagnose(decoded, nil), Diagnose(e, nil)
	if toJSON(t, got) != toJSON(t, want) {
		t.Errorf("the file gives:\n%swant:\n%s", describe(got.Checks), describe(want.Checks))
	}
}

func toJSON(t *testing.T, value any) string {
	t.Helper()

	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}

	return string(text)
}

func TestADamagedFileIsRefusedOrJudged(t *testing.T) {
	t.Parallel()

	const files = 60

	judged := 0

	for seed := range uint64(files) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			var file map[string]any
			if err := json.Unmarshal([]byte(healthyFile), &file); err != nil {
				t.Fatal(err)
			}

			// One member in 5 is lost from some files, and one in 64 from others.
			random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // seeded on purpose
			damage(file["evidence"], random, 5+int(seed%60))

			e, err := evidence.Decode("damaged.json", []byte(toJSON(t, file)))
			if err != nil {
				return
			}

			judged++

			Taintable(e)

			if len(Diagnose(e, nil).Checks) == 0 {
				t.Error("the report is empty")
			}
		})
	}

	if judged < files/2 {
		t.Errorf("only %d of %d files have reached the checks", judged, files)
	}
}

// damage deletes or nulls one in every few members of decoded JSON.
func damage(value any, random *rand.Rand, oneIn int) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			switch random.IntN(2 * oneIn) {
			case 0:
				delete(value, key)
			case 1:
				value[key] = nil
			default:
				damage(value[key], random, oneIn)
			}
		}
	case []any:
		for i := range value {
			if random.IntN(2*oneIn) == 0 {
				value[i] = nil
			}

			damage(value[i], random, oneIn)
		}
	}
}

func TestAWorkloadWithoutARoleIsJudged(t *testing.T) {
	e := healthyWith(t, func(s site) {
		w := s.Drivers[0].Workloads.Value[0]
		w.Role, w.Admission.Value.RefusedBy, w.Running.Pods.Value = "", "baseline", nil
	})

	if report := Diagnose(e, nil); !report.Has("pod-security", Fail) {
		t.Errorf("the findings are:\n%s", describe(report.Only(isFault).Checks))
	}
}

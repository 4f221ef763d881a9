package doctor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// noOwnConfig is why the checks of a driver's own config do not apply before an install.
const noOwnConfig = "no driver has a config of its own yet"

func settingsCheck() Check {
	return Check{
		ID:    "settings",
		Title: "vsphere.yaml can be installed here",
		Idle:  "there is no vsphere.yaml",
		Cause: "The file asks for something that these versions cannot do, or that would harm a live driver.",
		Fix:   remedy("Correct the line that the finding names."),
		run:   checkSettings,
	}
}

func checkSettings(v *view, r *recorder) {
	file := v.File.Value
	if !r.sees(v.File.Gap()) || file == nil || !r.sees(file.Problems.Gap()) {
		return
	}

	r.judged()

	for _, p := range file.Problems.Value {
		f := r.fail(topic(cmp.Or(p.Where(), "vsphere.yaml")), "%s", p.Cause)
		if p.Fix != "" {
			f.advise("%s", p.Fix)
		}
	}
}

func configPresentCheck() Check {
	return Check{
		ID:    "config-present",
		Title: "each driver has its config",
		Idle:  noOwnConfig,
		Errors: []string{
			`"cloud-config" not found`,
			"MountVolume.SetUp failed",
			"empty subsection name",
			"Virtual Center hosts defined",
		},
		Cause: "The CPI and the CSI driver each need their own config. Some charts leave the CPI's out by default, " +
			"or render an empty one when a value is indented wrongly.",
		Fix:         reinstall(),
		Stage:       Blocks,
		provenByLog: true,
		run:         checkConfigPresent,
	}
}

func checkConfigPresent(v *view, r *recorder) {
	namesServer := func(vc evidence.VCenter) bool { return vc.Server != "" }

	for _, config := range v.mountedConfigs(r) {
		name := config.driver.Name
		hasServer := slices.ContainsFunc(config.Settings.VCenters, namesServer)
		lacksMount := v.isLive(config.driver) && checkMounts(r, config.driver)

		r.judged()

		switch {
		case lacksMount:
		case !config.Found && !v.isLive(config.driver):
			r.fail(config.subject(), "it does not exist, or lacks the key %s", driver.CSIConfigKey).
				stopping(name).
				advise("Create it first, or remove %s.existingSecret.", name)
		case !config.Found && config.Source == evidence.Object{}:
			r.cannotTell("the %s reads its config from no Secret or ConfigMap", name.Noun()).
				advise("give a vsphere.yaml with -f")
		case !config.Found:
			r.fail(config.subject(), "it lacks the file that the %s reads", name.Noun()).stopping(name)
		case config.Parses() && !hasServer:
			r.fail(config.subject(), "it names no vCenter").stopping(name)
		}
	}
}

// checkMounts reports whether a live driver's pods wait for a Secret or a ConfigMap.
func checkMounts(r *recorder, d *evidence.Driver) (found bool) {
	r.sees(d.Workloads.Gap())

	for _, w := range d.Workloads.Value {
		if w.Running == nil || !r.sees(w.Running.MissingMounts.Gap()) {
			continue
		}

		for _, missing := range w.Running.MissingMounts.Value {
			f := r.fail(objectSubject(missing), "it does not exist, and the %s's pods wait for it", d.Name.Noun())
			f.stopping(d.Name)

			if w.Annotations[driver.SecretChecksum] != "" && missing.Name == d.Name.SecretName() {
				f.use(reapplySecrets())
			}

			found = true
		}
	}

	return found
}

func configSyntaxCheck() Check {
	return Check{
		ID:     "config-syntax",
		Title:  "the drivers read their configs as meant",
		Idle:   noOwnConfig,
		Errors: []string{"error while reading config file", "unknown escape sequence", "expected EOL, EOF, or comment"},
		Cause: "The INI file has an unescaped backslash or quote, or an unquoted # or ;, or YAML's > has folded it " +
			"into one line. In the CPI's YAML, keys in INI spelling are ignored.",
		Fix:         reinstall(),
		Stage:       Blocks,
		provenByLog: true,
		run:         checkConfigSyntax,
	}
}

func checkConfigSyntax(v *view, r *recorder) {
	for _, d := range v.drivers(r) {
		file := v.foundConfig(r, d)
		if file == nil {
			continue
		}

		r.judged()

		source := objectSubject(file.Source)

		switch {
		case file.Folded:
			r.fail(source, `the config is folded into one line, as YAML does after "configTemplate: >" (%s)`,
				file.Fault).
				stopping(d.Name).
				use(v.unfoldFix(d.Name))
		case file.Fault != "":
			r.fail(source, "the %s cannot parse it: %s", d.Name.Noun(), file.Fault).stopping(d.Name)
		}

		for _, fault := range file.Misread {
			r.fail(source, "%s", fault).stopping(d.Name)
		}

		if len(file.Ignored) > 0 {
			r.warn(source, "the CPI ignores %s: in YAML its keys are in camel case, such as caFile",
				strings.Join(file.Ignored, ", "))
		}
	}
}

func (v *view) unfoldFix(name driver.Name) Remedy {
	const advice = `Write "configTemplate: |" instead, in the chart's values`

	if v.Distribution().Name != "rke2" {
		return remedy(advice + ".")
	}

	return remedy(advice+":", kubectl("-n", "kube-system", "edit", "helmchartconfig", "rancher-"+name.ReleaseName()))
}

func agreementCheck() Check {
	return Check{
		ID:    "config-agreement",
		Title: "both drivers use the same vCenters and datacenters",
		Idle:  "there are no two live configs to compare",
		Cause: "The two configs were edited separately, so one driver does not find nodes that the other does.",
		Fix:   reinstall(),
		run:   checkAgreement,
	}
}

func checkAgreement(v *view, r *recorder) {
	if !r.sees(v.Cluster.Installed.Gap()) || v.cpi == nil || v.csi == nil {
		return
	}

	cpiFile, csiFile := v.foundConfig(r, v.cpi), v.foundConfig(r, v.csi)
	if cpiFile == nil || csiFile == nil {
		return
	}

	cpi, csi := describeSearch(cpiFile.Settings), describeSearch(csiFile.Settings)

	switch {
	case cpi == "" || csi == "":
		r.cannotTell("a driver's config names no vCenter").advise("See the checks config-present and config-syntax.")
	case cpi != csi:
		r.warn(topic("vCenters"), "the CPI uses %s, but the CSI driver uses %s", cpi, csi)
	default:
		r.judged()
	}
}

// describeSearch lists the vCenters, each with its datacenters. Their order in the config means nothing.
func describeSearch(settings evidence.Settings) string {
	var all []string

	for _, vc := range settings.VCenters {
		datacenters := strings.Join(slices.Sorted(slices.Values(vc.Datacenters)), ", ")
		all = append(all, strings.ToLower(vc.Server)+" ("+datacenters+")")
	}

	slices.Sort(all)

	return strings.Join(all, ", ")
}

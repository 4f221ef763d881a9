package doctor

import (
	"encoding/base64"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

func configChecks() []Check {
	return []Check{{
		ID: "settings", Title: "vsphere.yaml can be installed here", run: checkSettings,
		Cause: "The file asks for something that these versions cannot do, or that would harm a live driver.",
		Fix:   "Correct the line that the finding names.",
	}, {
		ID: "config-present", Title: "each driver has its config", Stage: Blocks, byLog: true, run: checkConfigPresent,
		Errors: []string{`"cloud-config" not found`, "MountVolume.SetUp failed", "empty subsection name", "Virtual Center hosts defined"},
		Cause:  "The CPI and the CSI driver each need their own config. Some charts leave the CPI's out by default, or render an empty one when a value is indented wrongly.",
		Fix:    reinstall,
	}, {
		ID: "config-syntax", Title: "the drivers read their configs as meant", Stage: Blocks, byLog: true, run: checkConfigSyntax,
		Errors: []string{"error while reading config file", "unknown escape sequence", "expected EOL, EOF, or comment"},
		Cause:  "The INI file has an unescaped backslash or quote, or an unquoted # or ;, or YAML's > has folded it into one line. In the CPI's YAML, keys in INI spelling are ignored.",
		Fix:    reinstall,
	}, {
		ID: "username", Title: "the CSI driver accepts its user name", Stage: Blocks, needs: driver.CSI, byLog: true, run: checkUsername,
		Errors: []string{"username is invalid"},
		Cause:  `From 3.1.2 the CSI driver exits unless the user is name@domain or DOMAIN\name. The CPI has no such rule.`,
		Fix:    "Add the domain, as in k8s@vsphere.local.",
	}, {
		ID: "cpi-secret", Title: "the CPI finds its login", Stage: Blocks, needs: driver.CPI, run: checkCPISecret,
		Errors: []string{"Credentials not found", "credentials not found for server"},
		Cause:  "The CPI's Secret must be in the namespace that its config names, with the keys SERVER.username and SERVER.password and no others.",
		Fix:    "Give the Secret those keys, or remove cpi.existingSecret and run: vsphere-install install",
	}, {
		ID: "cluster-id", Title: "the CSI driver accepts its cluster ID", Stage: Blocks, needs: driver.CSI, byLog: true, run: checkClusterID,
		Errors: []string{"must not exceed 64 characters", "Cluster ID is present in"},
		Cause:  "The ID is longer than 64 bytes, or it is in the config although the ConfigMap vsphere-csi-cluster-id exists.",
		Fix:    "Keep the ID that the volumes have. If the ConfigMap holds it, remove cluster-id from the config.",
	}, {
		ID: "config-agreement", Title: "both drivers use the same vCenters and datacenters", run: checkAgreement,
		Cause: "The two configs were edited separately, so one driver does not find nodes that the other does.",
		Fix:   reinstall,
	}, {
		ID: "secret-current", Title: "the Secrets are as new as the manifests", run: checkSecretCurrent,
		Cause: "Settings live in the Secrets, which are applied apart from manifests in Git, or the password in vsphere.yaml has changed since the last install.",
		Fix:   applySecrets,
	}, proxyCheck()}
}

func checkSettings(e *Evidence, r *report) {
	if problems, ok := errors.AsType[problem.List](e.Settings); ok {
		for _, p := range problems {
			cause, fix, _ := strings.Cut(p.Cause, "; ")
			r.fail(p.Where(), "%s", cause).fix("%s", fix)
		}
	} else if unseen, ok := errors.AsType[*UnseenError](e.Settings); ok {
		r.sees(unseen.Err)
	} else if e.Settings != nil {
		cause, fix, _ := strings.Cut(e.Settings.Error(), "; ")
		r.fail("vsphere.yaml", "%s", cause).fix("%s", fix)
	}
}

// UnseenError is a SettingsErr that says only that the versions could not be detected.
type UnseenError struct{ Err error }

func (e *UnseenError) Error() string { return e.Err.Error() }

// mounted yields the drivers whose own config can be judged.
func (e *Evidence) mounted(r *report, visit func(*Driver, *kube.Installed)) {
	if !e.Preflight && !r.sees(e.unseen(kube.PartWorkloads)) {
		return
	}
	for d := range e.drivers() {
		if r.sees(d.Mounted.Err) && d.Mounted.Value != nil {
			visit(d, d.Mounted.Value)
		}
	}
}

func checkConfigPresent(e *Evidence, r *report) {
	e.mounted(r, func(d *Driver, in *kube.Installed) {
		var missing []string
		for _, w := range in.Workloads {
			if running := e.Running[w]; running != nil && r.sees(running.MissingMounts.Err) {
				missing = append(missing, running.MissingMounts.Value...)
			}
		}
		ours := len(in.Workloads) > 0 && in.Workloads[0].Annotations[driver.SecretChecksum] != ""
		for _, name := range missing {
			f := r.fail(name, "it does not exist, and the %s's pods wait for it", d.Name.Title()).stopping(d.Name)
			if ours && strings.HasSuffix(name, "/"+d.Name.SecretName()) {
				f.fix(applySecrets)
			}
		}
		switch {
		case len(missing) > 0:
		case in.Conf == nil && len(in.Workloads) == 0:
			r.fail(in.Source, "it does not exist, or lacks the key %s", driver.CSIConfigKey).stopping(d.Name).
				fix("Create it first, or remove %s.existingSecret.", d.Name)
		case in.Conf == nil && in.Source == "":
			r.sees(reason("the " + d.Name.Title() + " reads its config from no Secret or ConfigMap; give a vsphere.yaml with -f"))
		case in.Conf == nil:
			r.fail(in.Source, "it lacks the file that the %s reads", d.Name.Title()).stopping(d.Name)
		case in.Conf.Fault == nil && !slices.ContainsFunc(in.Conf.Config.VCenters, func(vc config.VCenter) bool { return vc.Server != "" }):
			r.fail(in.Source, "it names no vCenter").stopping(d.Name)
		}
	})
}

func checkConfigSyntax(e *Evidence, r *report) {
	e.mounted(r, func(d *Driver, in *kube.Installed) {
		conf := in.Conf
		switch {
		case conf == nil:
			return
		case conf.Folded:
			r.fail(in.Source, "the config is folded into one line, as YAML does after \"configTemplate: >\" (%v)", conf.Fault).stopping(d.Name).
				fix(`Write "configTemplate: |" instead; on RKE2, in: kubectl -n kube-system edit helmchartconfig rancher-%s`, d.Name.ReleaseName())
		case conf.Fault != nil:
			r.fail(in.Source, "the %s cannot parse it: %v", d.Name.Title(), conf.Fault).stopping(d.Name)
		}
		for _, fault := range conf.Misread {
			r.fail(in.Source, "%s", fault).stopping(d.Name)
		}
		if len(conf.Ignored) > 0 {
			r.warn(in.Source, "the CPI ignores %s: in YAML its keys are in camel case, such as caFile", strings.Join(conf.Ignored, ", "))
		}
	})
}

var qualifiedUser = regexp.MustCompile(`^([a-zA-Z0-9.-]+\\[a-zA-Z0-9._-]+|[a-zA-Z0-9._-]+@[a-zA-Z0-9.-]+)$`)

// AcceptsUser reports whether CSI 3.1.2 and later start with a user name.
func AcceptsUser(name string) bool { return qualifiedUser.MatchString(name) }

func checkUsername(e *Evidence, r *report) {
	e.mounted(r, func(d *Driver, in *kube.Installed) {
		for _, vc := range d.conf().VCenters {
			if d.Name != driver.CSI || vc.Username == "" || AcceptsUser(vc.Username) {
				continue
			}
			f := r.add(failIf(version.AtLeast(d.Version, "3.1.2")), in.Source, "the user %q has no valid domain, and CSI exits at start on that from 3.1.2", vc.Username)
			if f.stopping(d.Name); !strings.ContainsAny(vc.Username, `@\`) {
				f.fix("Write the user with its domain, such as %s@vsphere.local.", vc.Username)
			}
		}
	})
}

func checkCPISecret(e *Evidence, r *report) {
	e.mounted(r, func(d *Driver, in *kube.Installed) {
		for _, server := range slices.Sorted(maps.Keys(in.SecretFaults)) {
			if fault := in.SecretFaults[server]; fault != "" {
				r.fail("vCenter "+server, "%s", fault).stopping(d.Name)
			}
		}
	})
}

func checkClusterID(e *Evidence, r *report) {
	e.mounted(r, func(d *Driver, in *kube.Installed) {
		if d.Name != driver.CSI || in.Conf == nil {
			return
		}
		id, generated, live := in.Conf.Config.ClusterID, e.Cluster.GeneratedID, e.Cluster.Live(driver.CSI).ClusterID
		switch {
		case len(id) > 64:
			r.fail(in.Source, "the cluster ID has %d bytes, and the driver exits on more than 64", len(id)).stopping(d.Name).fix("Shorten it.")
		case id != "" && generated != nil:
			r.fail(in.Source, "it sets cluster-id, but the ConfigMap %s holds the generated ID %s, and the driver exits when it has both",
				generated.Name, generated.Data["clusterID"]).stopping(d.Name).fix("Remove cluster-id from the config; in vsphere.yaml, set csi.generatedClusterID to true.")
		case generated == nil && live != "" && id != live:
			r.fail(in.Source, "its cluster ID is %q, but this cluster's volumes are registered under %q", id, live).fix("Set cluster-id to %q in it.", live)
		}
	})
}

func checkAgreement(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartConfig)) || e.cpi() == nil || e.csi() == nil {
		return
	}
	describe := func(d *Driver) string {
		var all []string
		for _, vc := range d.conf().VCenters {
			all = append(all, strings.ToLower(vc.Server)+" ("+strings.Join(slices.Sorted(slices.Values(vc.Datacenters)), ", ")+")")
		}
		return strings.Join(all, ", ")
	}
	if cpi, csi := describe(e.cpi()), describe(e.csi()); cpi != "" && csi != "" && cpi != csi {
		r.warn("vCenters", "the CPI uses %s, but the CSI driver uses %s", cpi, csi)
	}
}

func checkSecretCurrent(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartWorkloads)) {
		return
	}
	for d := range e.drivers() {
		secret := d.Secret.Value
		if !r.sees(d.Secret.Err) || secret == nil || secret.Annotations[driver.SecretChecksum] == "" {
			continue
		}
		subject, checksum := "Secret "+secret.Namespace+"/"+secret.Name, secret.Annotations[driver.SecretChecksum]
		if want := d.Workloads[0].Annotations[driver.SecretChecksum]; want != "" && want != checksum {
			r.fail(subject, "it was rendered from other settings than %s", d.Workloads[0]).of(d.Name)
		} else if exists(d.Rendered) {
			rendered, _, _ := unstructured.NestedStringMap(d.Rendered.Object, "data")
			if !maps.EqualFunc(rendered, secret.Data, func(a string, b []byte) bool { return a == base64.StdEncoding.EncodeToString(b) }) {
				r.warn(subject, "it has another password or other settings than vsphere.yaml").of(d.Name)
			}
		}
	}
}

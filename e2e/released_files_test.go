package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func TestReleasedConfigAndFactsAreRead(t *testing.T) {
	for _, r := range recordings(t) {
		t.Run(string(r), func(t *testing.T) {
			for _, site := range []string{recordedSite70, recordedSite80} {
				e := r.copySite(t, site)
				e.requireFactsKept(e.read("facts.yaml"), e.runFromFacts("detect -o yaml").exits(0).stdout)

				caLine := strings.Split(e.read("vcenter-ca.pem"), "\n")[1]
				e.runFromFacts("render").exits(0).has(lab.Datacenter, "storagepolicyname: "+lab.Policy, caLine)
			}

			e := r.copySite(t, recordedSite80)
			e.addRecordedTopology()
			e.write("facts.yaml", r.read(e, "install/facts.yaml"))
			e.requireFactsKept(e.read("facts.yaml"), e.runFromFacts("detect -o yaml").exits(0).stdout)
		})
	}
}

// The site's facts know of no live driver, so each refusal can come only from the directory's index.
func TestReleasedDirectoryStillGuardsItsDrivers(t *testing.T) {
	for _, r := range recordings(t) {
		t.Run(string(r), func(t *testing.T) {
			e := r.copySite(t, recordedSite80)
			e.addRecordedTopology()
			released := e.readDirectory("encrypted")

			for flags, want := range map[string]string{
				"--set clusterID=other":     `"lab"`,
				"--set csi.namespace=other": csiNamespace,
				"--set topology.zone=other": recordedZoneKey,
				"--set csi.version=3.3.1":   "--allow-downgrade",
			} {
				e.runFromFacts("render --out-dir " + e.path("encrypted") + " " + flags).exits(1).has(want)
			}

			if !maps.Equal(e.readDirectory("encrypted"), released) {
				t.Error("a refused render has changed the directory")
			}
		})
	}
}

func TestReleasedDirectoryUpgrades(t *testing.T) {
	for _, r := range recordings(t) {
		t.Run(string(r), func(t *testing.T) {
			// Its CSI driver cannot connect to vSphere 7.0, so it moves down without --allow-downgrade.
			e := r.copySite(t, recordedSite70)
			e.write("manifests/mine.yaml", "# This file is the user's.\n")
			e.upgradeDirectory("manifests")

			// A stale file is removed only if the recorded index is known to list it.
			const dropped = "storageclass-gold.yaml"

			e = r.copySite(t, recordedSite70)
			before := e.readDirectory("manifests")

			command := "render --out-dir " + e.path("manifests")
			e.runFromFacts(command + " --set storageClasses[0].name=other").exits(0)

			if before[dropped] == "" || e.readDirectory("manifests")[dropped] != "" {
				t.Errorf("%s has not been removed", dropped)
			}
		})
	}
}

func TestReleasedSOPSDirectoryUpgrades(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs sops")
	}

	sops, err := lab.Program("go-sops", "sops")
	if err != nil {
		t.Fatal(err)
	}

	t.Setenv("PATH", filepath.Dir(sops))

	for _, r := range recordings(t) {
		t.Run(string(r), func(t *testing.T) {
			e := r.copySite(t, recordedSite80)
			e.addRecordedTopology()
			e.vars["VSPHERE_PASSWORD"] = lab.Password
			e.vars["SOPS_AGE_KEY_FILE"] = e.path("age-key.txt")
			decrypt := func(file string) string { return e.exec(e.command(sops, "decrypt", file)).exits(0).stdout }

			// No flag asks for sops here: the directory has to remember it.
			e.upgradeDirectory("encrypted")
			wanted := e.runFromFacts("render --secrets only").exits(0)

			for _, name := range []string{"vsphere-cloud-secret", "vsphere-config-secret"} {
				file := "encrypted/secret-" + name + ".sops.yaml"
				plaintext := decrypt(file)

				var secret corev1.Secret
				e.must(yaml.Unmarshal([]byte(plaintext), &secret))

				if len(secret.Data) == 0 {
					t.Errorf("%s has no data", file)
				}

				for key, value := range secret.Data {
					wanted.has(string(get(yaml.Marshal(map[string][]byte{key: value}))(e)))
				}

				samePlaintext := plaintext == decrypt(repoPath(filepath.Join("e2e", r.path(recordedSite80, file))))
				if samePlaintext && e.read(file) != r.read(e, recordedSite80, file) {
					t.Errorf("%s has been encrypted anew, though nothing in it has changed", file)
				}
			}
		})
	}
}

// upgradeDirectory renders over a recorded directory. No file may be lost, and no object may need to be recreated.
func (e *env) upgradeDirectory(name string) {
	e.Helper()

	command := "render --out-dir " + e.path(name)
	released := e.readDirectory(name)

	check := e.runFromFacts(command + " --check").comparisonRan()
	if !maps.Equal(e.readDirectory(name), released) {
		e.Error("--check has changed the directory")
	}

	e.runFromFacts(command).exits(0).lacks("kubectl delete")

	upgraded := e.readDirectory(name)
	for file := range released {
		if upgraded[file] == "" {
			e.Errorf("%s is gone", file)
		}
	}

	changed := !maps.Equal(upgraded, released)
	if changed != (check.code == 2) {
		e.Errorf("the directory has changed: %v; but --check said %s", changed, check)
	}

	e.runFromFacts(command + " --check").exits(0)
	e.runFromFacts(command + " --check --set cpi.logLevel=3").exits(2).has("--v=3")
}

// readDirectory returns the content of each file by its name.
func (e *env) readDirectory(name string) map[string]string {
	e.Helper()

	files := map[string]string{}
	for _, entry := range get(os.ReadDir(e.path(name)))(e) {
		files[entry.Name()] = e.read(filepath.Join(name, entry.Name()))
	}

	return files
}

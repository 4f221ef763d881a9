package e2e

import (
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/lab/registry"
)

// imageUser is the user and the group of the image, and of the example's pod.
const imageUser = 65532

// released is an env in which "make release" has filled dist/ and a registry.
type released struct {
	*env
	// registry is the host and the path.
	registry, version string
}

// TestRelease builds this machine's platform only. The tests of hack/release have the other platforms and the guards.
func TestRelease(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})

	var plugin struct{ Version string }
	e.must(yaml.Unmarshal(get(os.ReadFile(repoPath("plugin.yaml")))(e), &plugin))

	ca := lab.NewAuthority()
	host := registry.StartSecure(t, ca)
	r := released{env: e, registry: host + "/team/tools", version: plugin.Version}

	// Without an entry, Helm would keep the login in this machine's keychain.
	e.vars["HELM_REGISTRY_CONFIG"] = e.write("logins/config.json", `{"auths": {"registry.example.com": {}}}`)
	e.vars["DOCKER_CONFIG"] = e.path("logins")
	e.vars["SSL_CERT_FILE"] = e.write("registry-ca.pem", ca.PEM)

	r.makeRelease().exits(2).has("helm registry login " + host)
	e.helm("3", "registry", "login", host, "--username", registry.Username, "--password", registry.Password).exits(0)
	r.makeRelease().exits(0)

	r.requireFiles()
	r.requirePluginArchive()

	r.installCharts("3")
	r.requireImage()

	e.helm("3", "uninstall", "vsphere-csi", "-n", csiNamespace).exits(0)
	e.helm("3", "uninstall", "vsphere-cpi", "-n", "kube-system").exits(0)
	r.installCharts("4")
}

// makeRelease keeps the paths in the program. With -trimpath, Go would compile every dependency once more.
func (r released) makeRelease() result {
	r.Helper()

	command := r.command("make", "-C", repoPath(""), "release", "TRIMPATH=false", "DIST="+r.path("dist"),
		"PLATFORMS=linux/"+runtime.GOARCH, "VERSION="+r.version+"+test", "REGISTRY="+r.registry, "ALLOW_DIRTY=true")

	// Go and the lab's programs have their caches in the real home.
	command.Env = slices.Concat(os.Environ(), command.Env, []string{"HOME=" + os.Getenv("HOME"), "MAKEFLAGS="})

	return r.exec(command)
}

func (r released) programFile() string { return "vsphere-install-linux-" + runtime.GOARCH }

func (r released) pluginFile() string {
	return "vsphere-" + r.version + "-helm-plugin-linux-" + runtime.GOARCH + ".tgz"
}

func (r released) requireFiles() {
	r.Helper()

	check := r.command("sha256sum", "--check", "--strict", "SHA256SUMS")
	check.Dir = r.path("dist")
	checked := r.exec(check).exits(0)

	files := []string{
		r.programFile(),
		r.programFile() + ".spdx.json",
		r.pluginFile(),
		"vsphere-cpi-" + r.version + ".tgz",
		"vsphere-csi-" + r.version + ".tgz",
		"vsphere-install-" + r.version + "-image.tar",
	}
	for _, file := range files {
		checked.has(file + ": OK")
	}

	entries := get(os.ReadDir(r.path("dist")))(r.env)
	if len(entries) != len(files)+1 {
		r.Errorf("dist has %v", entries)
	}

	r.exec(r.command(r.path("dist/"+r.programFile()), "version")).exits(0).has(r.version + "+test ")

	sbom := r.read("dist/" + r.programFile() + ".spdx.json")
	for _, part := range []string{"SPDX-2.3", "pkg:golang/github.com/vmware/govmomi@v", "pkg:golang/stdlib@"} {
		if !strings.Contains(sbom, part) {
			r.Errorf("the SBOM lacks %s", part)
		}
	}
}

func (r released) requirePluginArchive() {
	r.Helper()

	file := r.path("dist/" + r.pluginFile())

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "application/gzip") // Helm 3 goes by this.
		http.ServeFile(w, request, file)
	}))
	defer server.Close()

	for _, c := range []struct {
		major  string
		source []string
	}{
		{"3", []string{server.URL + "/" + r.pluginFile()}},
		{"4", []string{server.URL + "/" + r.pluginFile(), "--verify=false"}},
		{"4", []string{file, "--verify=false"}},
	} {
		r.vars["HELM_DATA_HOME"] = r.TempDir()
		r.vars["HELM_CACHE_HOME"] = r.TempDir()
		r.vars["PATH"] = "/nowhere" // The archive needs no Go.

		r.helm(c.major, append([]string{"plugin", "install"}, c.source...)...).exits(0)
		r.helm(c.major, "vsphere", "detect").exits(0).has("vSphere 8.0U3", "the CSI driver to vmware-system-csi")

		delete(r.vars, "PATH")
		r.helm(c.major, "__complete", "vsphere", "ren").has("render")
	}
}

func (r released) installCharts(major string) {
	r.Helper()

	values := r.write("values.yaml", "vsphereVersion: 8.0U3\n"+
		strings.Replace(r.vc.Config(), "passwordEnv: VSPHERE_PASSWORD", "password: '"+lab.Password+"'", 1))

	r.ensurePrivilegedNamespace(csiNamespace)

	for _, c := range []struct{ chart, namespace string }{
		{"vsphere-cpi", "kube-system"},
		{"vsphere-csi", csiNamespace},
	} {
		source := "oci://" + r.registry + "/" + c.chart
		r.helm(major, "install", c.chart, source, "--version", r.version, "-f", values, "-n", c.namespace).exits(0)
	}

	r.settle(untilReady)
	r.helm(major, "list", "-A").exits(0).has("vsphere-cpi-"+r.version, "vsphere-csi-"+r.version, "deployed")
	r.ok("status")
}

// requireImage pulls the image with another client than the one that pushed it, and runs the example's Job in it.
func (r released) requireImage() {
	r.Helper()

	image := r.registry + "/vsphere-install:" + r.version
	crane := func(args ...string) result {
		args = append(args, "--platform", "linux/"+runtime.GOARCH)

		return r.exec(r.command(get(lab.Program("crane", "crane"))(r.env), args...)).exits(0)
	}

	crane("validate", "--remote", image).has("PASS")

	config := decode[ocispec.Image](crane("config", image)).Config
	if config.User != "65532:65532" || config.Labels[ocispec.AnnotationVersion] != r.version+"+test" {
		r.Errorf("the image's config is %+v", config)
	}

	crane("export", image, "files.tar")
	r.must(os.Mkdir(r.path("root"), 0o755))
	r.exec(r.command("tar", "-xpf", "files.tar", "-C", "root")).exits(0)

	if !x509.NewCertPool().AppendCertsFromPEM([]byte(r.read("root/etc/ssl/certs/ca-certificates.crt"))) {
		r.Error("the image has no public roots")
	}

	report := decode[doctor.Report](r.runInPod(config, r.exampleArgs()).exits(0))
	want := decode[doctor.Report](r.run("doctor -o json"))

	if report.Summary != want.Summary {
		r.Errorf("doctor finds %+v in the image, and %+v outside:\n%s", report.Summary, want.Summary, faultsIn(report))
	}
}

// exampleArgs requires that the example fits the image, and returns its container's arguments.
func (r released) exampleArgs() []string {
	r.Helper()

	var job batchv1.CronJob
	r.must(yaml.UnmarshalStrict(get(os.ReadFile(repoPath("examples/cronjob/cronjob.yaml")))(r.env), &job))

	pod := job.Spec.JobTemplate.Spec.Template.Spec
	container, user := pod.Containers[0], *pod.SecurityContext.RunAsUser

	if !strings.HasSuffix(container.Image, "/vsphere-install:"+r.version) || user != imageUser {
		r.Errorf("the example runs %s as %d", container.Image, user)
	}

	return append(container.Args, "-o", "json")
}

// runInPod runs the entrypoint with the image's files as its root, and with the token that the example's pod gets.
func (r released) runInPod(config ocispec.ImageConfig, args []string) result {
	r.Helper()
	r.withoutConfig()

	_, kubeconfig, _ := strings.Cut(r.asCronJob(), " --kubeconfig ")
	access := get(clientcmd.BuildConfigFromFlags("", kubeconfig))(r.env)
	server := get(url.Parse(access.Host))(r.env)

	mount := r.path("root/var/run/secrets/kubernetes.io/serviceaccount")
	r.must(os.MkdirAll(mount, 0o755))
	r.must(os.WriteFile(filepath.Join(mount, "token"), []byte(access.BearerToken), 0o644))
	r.must(os.WriteFile(filepath.Join(mount, "ca.crt"), access.CAData, 0o644))

	command := exec.CommandContext(r.Context(), config.Entrypoint[0], args...)
	command.Dir = config.WorkingDir
	command.SysProcAttr = confinedTo(r.path("root"))
	command.Env = slices.Concat(config.Env, []string{
		"KUBERNETES_SERVICE_HOST=" + server.Hostname(),
		"KUBERNETES_SERVICE_PORT=" + server.Port(),
	})

	return r.exec(command)
}

// confinedTo runs a process as the image's user. Anyone but root needs a user namespace for that.
func confinedTo(root string) *syscall.SysProcAttr {
	if os.Geteuid() == 0 {
		return &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: imageUser, Gid: imageUser}}
	}

	return &syscall.SysProcAttr{
		Chroot:      root,
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: imageUser, HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: imageUser, HostID: os.Getegid(), Size: 1}},
	}
}

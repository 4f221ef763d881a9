package doctor

import (
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// checkPublicRoots judges the drivers that have no CA, thumbprint or insecure for a vCenter. They are left with
// the roots in their images, so it proves nothing that this machine trusts the certificate.
func (e *Evidence) checkPublicRoots(r *report, l *Login) {
	for _, name := range l.Drivers {
		d := e.Drivers[name]
		inSettings := l.Target.Trust == config.Trust{} && !hasCAFault(d.Mounted.Value, l.Target.Server)
		lacksTrust := inSettings || hasNoTrust(d.Mounted.Value, l.Target.Server)
		if !lacksTrust || l.Client.Value.PubliclyTrusted() {
			continue
		}

		f := e.judgeWithoutTrust(r, l, d)
		switch {
		case f == nil:
		case inSettings:
			f.fix("Set caFile to vCenter's CA, or thumbprint: %q. Then run: vsphere-install install",
				vcenter.Thumbprint(l.Client.Value.Certificate))
		default:
			f.fix(reinstall)
		}
	}
}

// judgeWithoutTrust returns the finding that it adds, or nil if it cannot tell.
func (e *Evidence) judgeWithoutTrust(r *report, l *Login, d *Driver) *Finding {
	const problem = "no public CA has issued its certificate, and the %s has neither a CA nor a thumbprint for it"

	w := (&kube.Installed{Workloads: d.Workloads}).Workload(connectingRole(d.Name))
	patched := d.Mounted.Value == nil && patchesTrust(d.Config)
	if w == nil || patched || bringsRoots(w) {
		r.sees(reason("no public CA has issued the certificate of " + l.subject() + ", and the " + d.Name.Title() +
			" may get its CA from a mount, a variable or a patch, which was not read; set caFile to have it checked"))
		return nil
	}

	if e.runsWithoutTrust(l.Target.Server, w) {
		return r.warn(l.subject(), problem+"; its pods run, but it can connect only if its image has that CA",
			d.Name.Title()).of(d.Name)
	}
	return r.fail(l.subject(), problem+"; this machine's roots are not in its image", d.Name.Title()).stopping(d.Name)
}

// connectingRole is that of the workload which talks to vCenter.
func connectingRole(d driver.Name) driver.Role {
	if d == driver.CPI {
		return driver.RoleCPI
	}
	return driver.RoleController
}

func hasCAFault(in *kube.Installed, server string) bool {
	return in != nil && in.CAFaults[server] != ""
}

// hasNoTrust reports whether a driver's config, as far as it can be read, says nothing on how to trust a vCenter.
func hasNoTrust(in *kube.Installed, server string) bool {
	if in == nil || in.Conf == nil || in.Conf.Fault != nil || hasCAFault(in, server) {
		return false
	}

	return slices.ContainsFunc(in.Conf.Config.VCenters, func(vc config.VCenter) bool {
		return vc.Server == server && vc.Trust == config.Trust{}
	})
}

// runsWithoutTrust reports whether the live driver is ready with no more trust than w has. A site may have built
// its CA into the image, or inject it into the pods, and an install must not be refused over what works.
func (e *Evidence) runsWithoutTrust(server string, w *driver.Workload) bool {
	in := e.Cluster.Drivers[w.Role.Driver()]
	live := in.Workload(w.Role)
	if live == nil || live.Ready == 0 || !hasNoTrust(in, server) {
		return false
	}

	losesRoots := bringsRoots(live) || imageName(live.Main.Image) != imageName(w.Main.Image)
	return !losesRoots && !e.logsUnknownAuthority(live)
}

// A CPI stays ready while it cannot connect, so only its log tells.
func (e *Evidence) logsUnknownAuthority(w *driver.Workload) bool {
	running := e.Running[w]
	if running == nil {
		return false
	}

	refused := func(line string) bool { return strings.Contains(line, unknownAuthority) }
	return slices.ContainsFunc(running.Logs, func(log Log) bool {
		return slices.ContainsFunc(log.Lines.Value, refused)
	})
}

// imageName returns an image without its tag and digest.
func imageName(image string) string {
	image, _, _ = strings.Cut(image, "@")
	registry, name := path.Split(image)
	name, _, _ = strings.Cut(name, ":")
	return registry + name
}

// trustKey matches the keys for trust in the drivers' own config files.
var trustKey = regexp.MustCompile(`(?i)ca-?file|thumbprint|insecure-?flag`)

func patchesTrust(cfg *config.Config) bool {
	return slices.ContainsFunc(cfg.Patches, func(patch config.Patch) bool { return trustKey.MatchString(patch.Patch) })
}

// bringsRoots reports whether each container that talks to vCenter may have roots that are not in its image.
func bringsRoots(w *driver.Workload) bool {
	syncer, found := w.Container("syncer")
	if found && !hasOwnRoots(syncer) {
		return false
	}
	return hasOwnRoots(w.Main)
}

// rootsPath matches the places where a Go program on Linux looks for roots, and the directory above them.
var rootsPath = regexp.MustCompile(`^/etc($|/(ssl|pki)($|/))`)

func hasOwnRoots(c corev1.Container) bool {
	named := slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool {
		return v.Name == "SSL_CERT_FILE" || v.Name == "SSL_CERT_DIR"
	})
	mounted := slices.ContainsFunc(c.VolumeMounts, func(mount corev1.VolumeMount) bool {
		return rootsPath.MatchString(path.Clean(mount.MountPath))
	})
	return named || mounted || len(c.EnvFrom) > 0
}

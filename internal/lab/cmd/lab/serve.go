package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// The states in which the lab can start.
const (
	readySite = "ready"
	newSite   = "new"
)

const readyInstructions = `The lab is running: vSphere %[1]s (simulated) and Kubernetes 1.34, with three nodes.
No container runs. In another terminal, from this directory:

  . %[2]s/env
  vsphere-install detect  -f %[2]s/vsphere.yaml
  vsphere-install doctor  -f %[2]s/vsphere.yaml
  vsphere-install install -f %[2]s/vsphere.yaml
  vsphere-install verify
  vsphere-install status
  vsphere-install volumes
  vsphere-install diff    -f %[2]s/vsphere.yaml --set csi.controller.logLevel=5

To start from nothing instead, run "vsphere-install init". The server is 127.0.0.1:%[3]d, and the
user is %[4]s. Ctrl-C stops the lab.
`

const newInstructions = `The lab is running: vSphere %[1]s (simulated) and Kubernetes 1.34, with three nodes.
No container runs. The account can only read, and one VM lacks a setting.
Follow docs/getting-started.md in another terminal, from this directory:

  . %[2]s/env
  cd "$(mktemp -d)"
  vsphere-install init

The server is 127.0.0.1:%[3]d, and the user is %[4]s. Ctrl-C stops the lab.
`

// serve keeps a lab running until the context ends.
func serve(ctx context.Context, version, site, dir string) error {
	if site != readySite && site != newSite {
		return fmt.Errorf("the lab has no site %q; use %s or %s", site, readySite, newSite)
	}

	vcenter, err := lab.StartVCenter(version)
	if err != nil {
		return err
	}
	defer vcenter.Close()

	cluster, err := lab.StartCluster(ctx, lab.Options{Minor: "1.34", Volumes: true})
	if err != nil {
		return err
	}
	defer cluster.Close()

	if err := cluster.Populate(ctx, vcenter, "kubeadm", 1, 2); err != nil {
		return err
	}

	admitGovc(vcenter, "cp-1", "worker-1", "worker-2")

	instructions := readyInstructions
	if site == newSite {
		instructions = newInstructions

		undoPreparation(vcenter, "worker-2")
	}

	if err := writeSettings(dir, vcenter, cluster); err != nil {
		return err
	}

	fmt.Printf(instructions, version, dir, vcenter.Port(), lab.Username)
	<-ctx.Done()

	return nil
}

// writeSettings writes vsphere.yaml, the lab's govc, and the file "env", which points a shell at the lab.
func writeSettings(dir string, vcenter *lab.VCenter, cluster *lab.Cluster) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}

	dir, err = filepath.Abs(dir)
	if err != nil {
		return err
	}

	// "make lab" builds vsphere-install into the same directory as this program.
	path := filepath.Join(dir, "bin") + ":" + filepath.Dir(self)

	// With the user's own GOVC_ variables, "init" would go to their real vCenter.
	env := "unset GOVC_URL GOVC_USERNAME GOVC_PASSWORD GOVC_DATACENTER GOVC_TLS_CA_CERTS GOVC_INSECURE\n" +
		"export KUBECONFIG=" + shellescape.Quote(cluster.Kubeconfig) + "\n" +
		"export VSPHERE_PASSWORD=" + shellescape.Quote(lab.Password) + "\n" +
		"export PATH=" + shellescape.Quote(path) + `:"$PATH"` + "\n"

	return errors.Join(
		os.MkdirAll(filepath.Join(dir, "bin"), 0o700),
		os.WriteFile(filepath.Join(dir, "vsphere.yaml"), []byte(vcenter.Config()), 0o600),
		os.WriteFile(filepath.Join(dir, "env"), []byte(env), 0o600),
		writeGovc(dir, self, vcenter),
	)
}

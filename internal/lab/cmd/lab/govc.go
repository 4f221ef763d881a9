package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"
	govc "github.com/vmware/govmomi/cli"
	_ "github.com/vmware/govmomi/cli/env" // These packages have the commands that "roles" and "doctor" print.
	_ "github.com/vmware/govmomi/cli/object"
	_ "github.com/vmware/govmomi/cli/permissions"
	_ "github.com/vmware/govmomi/cli/role"
	_ "github.com/vmware/govmomi/cli/vm"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// administrator is the account with which the user plays the vCenter admin.
const administrator = "administrator@vsphere.local"

// runGovc runs govc's own code, and returns its exit code.
func runGovc(args []string) int { return govc.Run(args) }

// admitGovc adds the administrator, and gives VMs the properties without which the simulator cannot reconfigure them.
func admitGovc(vcenter *lab.VCenter, vms ...string) {
	vcenter.SetPassword(administrator, lab.Password)

	for _, name := range vms {
		datastore := vcenter.PlacesOf(name).Datastore

		vcenter.EditVM(name, func(vm *mo.VirtualMachine) {
			vm.Datastore = append(vm.Datastore, datastore)
			vm.Layout = &types.VirtualMachineFileLayout{}
			vm.LayoutEx = &types.VirtualMachineFileLayoutEx{}
			vm.Storage = &types.VirtualMachineStorageInfo{}
			vm.Summary.Guest = &types.VirtualMachineGuestSummary{}
			vm.Summary.Storage = &types.VirtualMachineStorageSummary{}
		})
	}
}

// writeGovc writes the script bin/govc, which logs in to the lab as its administrator. It inherits no environment, so
// the user's own vCenter is out of reach.
func writeGovc(dir, self string, vcenter *lab.VCenter) error {
	ca := filepath.Join(dir, "ca.pem")

	command := shellescape.QuoteCommand([]string{
		"env", "-i",
		fmt.Sprint("GOVC_URL=127.0.0.1:", vcenter.Port()),
		"GOVC_USERNAME=" + administrator,
		"GOVC_PASSWORD=" + lab.Password,
		"GOVC_TLS_CA_CERTS=" + ca,
		"GOVC_PERSIST_SESSION=false",
		self, "govc",
	})
	script := "#!/bin/sh\nexec " + command + ` "$@"` + "\n"

	return errors.Join(
		os.WriteFile(ca, []byte(vcenter.CA.PEM), 0o600),
		os.WriteFile(filepath.Join(dir, "bin", "govc"), []byte(script), 0o700),
	)
}

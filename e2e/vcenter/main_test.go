//go:debug x509usefallbackroots=1

// Package vcenter_test runs init and doctor against the simulated vCenter alone, without a control plane.
package vcenter_test

import (
	"crypto/x509"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/vmware/govmomi/cli"
	_ "github.com/vmware/govmomi/cli/env"
	_ "github.com/vmware/govmomi/cli/folder"
	_ "github.com/vmware/govmomi/cli/object"
	_ "github.com/vmware/govmomi/cli/permissions"
	_ "github.com/vmware/govmomi/cli/role"
	_ "github.com/vmware/govmomi/cli/tags"
	_ "github.com/vmware/govmomi/cli/tags/category"
	_ "github.com/vmware/govmomi/cli/vm"
	_ "github.com/vmware/govmomi/cli/vm/snapshot"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// This machine trusts a company's two CAs, and nothing else.
var (
	companyCA             = lab.NewAuthority()
	companyIntermediateCA = companyCA.Intermediate()
	// loneCertificate is trusted by itself, without its issuer.
	loneCertificate = lab.NewAuthority().Issue(nextYear())
)

// TestMain puts govc, built from its own command packages, on the PATH.
func TestMain(m *testing.M) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(companyCA.PEM + companyIntermediateCA.PEM))
	roots.AddCert(loneCertificate.Leaf)
	x509.SetFallbackRoots(roots)

	testscript.Main(m, map[string]func(){
		"govc": func() { os.Exit(cli.Run(os.Args[1:])) },
	})
}

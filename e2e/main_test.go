// Package e2e runs the commands against the lab: govmomi's simulator and a real control plane.
//
// Long tests run in parallel, unless they set a short --timeout that a busy machine could miss.
package e2e

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	govc "github.com/vmware/govmomi/cli"
	_ "github.com/vmware/govmomi/cli/device"
	_ "github.com/vmware/govmomi/cli/disk"
	_ "github.com/vmware/govmomi/cli/disk/snapshot"
	_ "github.com/vmware/govmomi/cli/env"
	_ "github.com/vmware/govmomi/cli/object"
	_ "github.com/vmware/govmomi/cli/permissions"
	_ "github.com/vmware/govmomi/cli/role"
	_ "github.com/vmware/govmomi/cli/vm"
	_ "github.com/vmware/govmomi/cli/volume"
	"k8s.io/klog/v2"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

var (
	pool     = clusterPool{idle: map[lab.Options][]*lab.Cluster{}, lent: map[loan]*lab.Cluster{}}
	buildDir string
)

func TestMain(m *testing.M) {
	// Under this name, the test program is govc, built from its own command packages.
	if filepath.Base(os.Args[0]) == "govc" {
		os.Exit(govc.Run(os.Args[1:]))
	}

	klog.SetLogger(logr.Discard())

	err := errors.Join(
		os.Setenv("KUBECONFIG", os.DevNull), // no test may fall back on the developer's own cluster
		flag.Set(
			"test.parallel",
			"3",
		), // only a default: each needs a control plane of its own, and a gigabyte for it
	)
	if err != nil {
		panic(err)
	}
	code := m.Run()

	for _, clusters := range pool.idle {
		for _, c := range clusters {
			c.Close()
		}
	}
	os.RemoveAll(buildDir)
	os.Exit(code)
}

// clusterPool passes control planes from test to test, since starting one takes seconds.
type clusterPool struct {
	mu   sync.Mutex
	idle map[lab.Options][]*lab.Cluster
	lent map[loan]*lab.Cluster
}

type loan struct {
	to      testing.TB
	options lab.Options
	// name tells apart the clusters of one test.
	name string
}

// lend returns a control plane that is the test's own until it ends.
func (p *clusterPool) lend(tb testing.TB, options lab.Options, name string) (c *lab.Cluster, err error) {
	tb.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()

	l := loan{tb, options, name}
	switch idle := p.idle[options]; {
	case p.lent[l] != nil:
		return p.lent[l], nil
	case len(idle) > 0:
		c, p.idle[options] = idle[0], idle[1:]
	default:
		c, err = lab.StartCluster(context.WithoutCancel(tb.Context()), options)
		if err != nil {
			return nil, err
		}
	}
	p.lent[l] = c
	tb.Cleanup(func() { p.takeBack(l) })

	return c, nil
}

func (p *clusterPool) takeBack(l loan) {
	p.mu.Lock()
	defer p.mu.Unlock()

	if c := p.lent[l]; slices.Contains([]lab.Options{current, rke2, withVolumes}, l.options) {
		c.Kubelet.RunWith(nil) // The drivers would keep the idle server busy.
		p.idle[l.options] = append(p.idle[l.options], c)
	} else {
		c.Close() // no other test has a use for it
	}
	delete(p.lent, l)
}

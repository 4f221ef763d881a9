// Package lab runs a simulated vCenter and a real Kubernetes control plane on loopback, for the tests and
// the demo. No container runs: a small loop stands in for the kubelets. It imitates the drivers, unless
// package programs runs the real ones.
//
// The shipped program does not import this package.
package lab

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Program returns the path of a program that tools.sh has fetched, such as Program("kubernetes-helm-3", "helm").
// The package's name may end in the start of a version.
func Program(pkg, name string) (string, error) { return fetched(pkg, filepath.Join("bin", name)) }

// CRD returns the manifest of one that tools.sh has fetched, such as CRD("resource-set").
func CRD(name string) ([]byte, error) {
	path, err := fetched("crd-"+name, "crd.yaml")
	if err != nil {
		return nil, err
	}

	return os.ReadFile(path)
}

func fetched(pkg, file string) (string, error) {
	dir := toolsDir()

	found, _ := filepath.Glob(filepath.Join(dir, pkg+"*", file))
	if len(found) == 0 {
		return "", problem.New("there is no %s from %s in %s", file, pkg, dir).WithFix("to get it, run:\n  make tools")
	}

	return found[len(found)-1], nil
}

// toolsDir returns the directory to which tools.sh fetches the programs.
func toolsDir() string {
	home, _ := os.UserHomeDir() // Without a home directory, no program is found.
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache"))

	return cmp.Or(os.Getenv("LAB_TOOLS"), filepath.Join(cache, "vsphere-install", "tools"))
}

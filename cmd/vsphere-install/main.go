// Command vsphere-install installs the vSphere cloud provider and storage driver into a Kubernetes cluster.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/vsphere-install/vsphere-install/internal/cli"
)

// version is set by the linker in "make build" and "make dist".
var version string

func main() {
	// Without this, client-go would log the errors that it also returns.
	klog.SetLogger(logr.Discard())

	var ballast []byte
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = tuneGC(os.Args[1:])
	}

	// The first signal ends the context and the handling of signals, so that a second one kills the program.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)

	env := cli.Env{
		Stdin:   os.Stdin,
		Stdout:  os.Stdout,
		Stderr:  os.Stderr,
		Getenv:  os.Getenv,
		Version: version,
	}

	code := cli.Run(ctx, os.Args[1:], env)

	runtime.KeepAlive(ballast)
	os.Exit(code)
}

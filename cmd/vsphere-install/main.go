// Command vsphere-install installs the vSphere cloud provider and storage driver into a Kubernetes cluster.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/vsphere-install/vsphere-install/internal/cli"
)

// version is set by the linker in "make build" and "make dist".
var version string

func main() {
	klog.SetLogger(logr.Discard()) // client-go would log the errors that it also returns
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300) // rendering keeps little and discards much, so the default collects too often
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, Version: version}))
}

//go:build unix

// Command peak runs a program and prints its peak of resident memory in bytes. A benchmark cannot ask
// for that itself, because Linux starts a child's peak at the size of its parent.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

func main() {
	//nolint:gosec // Running its arguments is its job.
	command := exec.CommandContext(context.Background(), os.Args[1], os.Args[2:]...)

	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		log.Fatal(err)
	}

	usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
	if runtime.GOOS != "darwin" {
		usage.Maxrss *= 1024 // Only macOS counts in bytes.
	}

	fmt.Print(usage.Maxrss)
}

// Command lab runs the lab for "make lab" and "make demo".
package main

import (
	"cmp"
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
)

func main() {
	// The lab's govc is a script that calls this program.
	if len(os.Args) > 1 && os.Args[1] == "govc" {
		os.Exit(runGovc(os.Args[2:]))
	}

	version := flag.String("vsphere", "7.0U3", "the vSphere version to simulate")
	dir := flag.String("dir", ".lab", "where to write vsphere.yaml and the settings for a shell")
	program := flag.String("demo", "", "run the demo with this vsphere-install, and stop")
	site := flag.String("site", cmp.Or(os.Getenv("LAB_SITE"), readySite),
		`"ready", or "new" for the site of docs/getting-started.md; also read from LAB_SITE`)
	flag.Parse()

	log.SetFlags(0)
	klog.SetLogger(logr.Discard())

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)

	var err error
	if *program != "" {
		err = demo(ctx, *program)
	} else {
		err = serve(ctx, *version, *site, *dir)
	}

	stop()

	if err != nil {
		log.Fatal(err)
	}
}

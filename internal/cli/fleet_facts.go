package cli

import (
	"context"
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/fleet"
)

func (a *app) detectFleet(ctx context.Context) error {
	f, err := a.fleet()
	if err != nil {
		return err
	}

	report, err := f.Detect(ctx)
	if err != nil {
		return err
	}

	header := []string{"KUBERNETES", "DISTRIBUTION", "VSPHERE", "LIVE CPI", "LIVE CSI", "FACTS"}

	return printFleet(a, report, fleetTable(report, header, detectionCells))
}

func detectionCells(d *fleet.Detection) []string {
	state := "up to date"
	if d.Written {
		state = "written"
	}

	return []string{d.KubeVersion, d.Distribution, d.VSphereVersion, d.CPI.Version, d.CSI.Version, state}
}

func (a *app) listFleetImages(ctx context.Context) error {
	f, err := a.fleet()
	if err != nil {
		return err
	}

	images, err := f.Images(ctx, a.flags.target)
	if err != nil {
		return err
	}

	warnOf(a, images.Report)

	if err := a.output(images, images.String()); err != nil {
		return err
	}

	if err := failuresOf(images.Report); err != nil {
		return fmt.Errorf("%w\nThe list lacks their images", err)
	}

	return nil
}

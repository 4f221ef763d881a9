package main

import (
	"context"
	"os"
	"path"
)

var chartNames = []string{"vsphere-cpi", "vsphere-csi"}

// chart is one of ours. Its version is that of its Chart.yaml, which the program embeds, and never VERSION.
type chart struct{ name, version string }

func (c chart) dir() string      { return path.Join("charts", c.name) }
func (c chart) manifest() string { return path.Join(c.dir(), "Chart.yaml") }
func (c chart) file() string     { return c.name + "-" + c.version + ".tgz" }

func readCharts() ([]chart, error) {
	var charts []chart

	for _, name := range chartNames {
		version, err := readVersion(chart{name: name}.manifest())
		if err != nil {
			return nil, err
		}

		charts = append(charts, chart{name, version})
	}

	return charts, nil
}

// buildChart packs Helm's archive anew, because Helm writes the current time, and the subcharts in any order.
func (r *release) buildChart(ctx context.Context, c chart) error {
	_, err := output(command(ctx, "helm", "package", "--destination", r.dist, c.dir()))
	if err != nil {
		return err
	}

	packaged, err := os.ReadFile(r.path(c.file()))
	if err != nil {
		return err
	}

	files, err := readTgz(packaged)
	if err != nil {
		return err
	}

	repacked, err := files.tgz(r.commit.time)
	if err != nil {
		return err
	}

	return r.write(c.file(), repacked)
}

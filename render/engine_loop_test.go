package render

import (
	"testing"

	"github.com/vsphere-install/vsphere-install/charts"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// A Batch falls back on a call of the engine whenever a loop fails. So only this test shows that the loops work, and
// that they do so more than once.
func TestAnEngineLoopRunsOurCharts(t *testing.T) {
	in := exampleInput()

	for name, driver := range map[string]profiles.Driver{charts.CPI: in.Profile.CPI, charts.CSI: in.Profile.CSI} {
		c, err := in.chart(name)
		if err != nil {
			t.Fatal(err)
		}

		loop := startEngineLoop(c)

		for range 2 {
			values, _ := (&Release{Name: name, Chart: c}).values(in, driver)
			release := map[string]any{"Namespace": driver.Namespace}

			files, succeeded := loop.execute(scope{Values: values, Release: release})
			if !succeeded || files[name+"/templates/secret.yaml"] == "" {
				t.Errorf("%s gave %v and %v", name, files, succeeded)
			}
		}

		loop.stop()
	}
}

package plan

import (
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/render"
)

// Preview renders without reading a password. Its Secrets hold a placeholder, and are not for use.
func (c *Choice) Preview() (render.Output, error) { return c.render(c.Config.WithPlaceholders()) }

func (c *Choice) render(cfg *config.Config) (render.Output, error) {
	in := render.Input{Profile: c.Profile, Charts: c.charts, SkipSchema: true, Values: cfg.Values()}

	delete(in.Values, "patches")

	for _, patch := range cfg.Patches {
		in.Patches = append(in.Patches, render.Patch{Patch: patch.Patch, Target: (*render.Target)(patch.Target)})
	}

	out, err := c.batch.Render(in)

	switch {
	case err != nil:
		return out, locate(cfg, err)
	case len(out.Releases) == 0:
		return out, problem.New("cpi.enabled and csi.enabled are both false, so there is nothing to do").
			WithFix("enable one")
	case len(cfg.Patches) > 0:
		return out, refusePatchedVersions(cfg, out)
	}

	return out, nil
}

// locate gives each problem that the charts have found the file and line of its key.
func locate(cfg *config.Config, err error) error {
	found, areProblems := errors.AsType[render.Problems](err)
	if !areProblems {
		return err
	}

	var located problem.List
	for _, p := range found {
		located = append(located, cfg.Problem(p.Key, "%s", p.Cause).WithFix("%s", p.Fix))
	}

	return located
}

// refusePatchedVersions stops a patch that sets a driver's version. That version would get another's flags, and slip
// past the guards.
func refusePatchedVersions(cfg *config.Config, out render.Output) error {
	images := imagesByContainer(out)

	for _, container := range slices.Sorted(maps.Keys(images)) {
		d, patched := driver.OfContainer(path.Base(container)), version.OfImage(images[container])
		if d == "" || patched == "" {
			continue
		}

		planned := cfg.Section(d).Version
		if patched != planned && patched != cfg.TaggedVersion(d) {
			return cfg.Problem("patches", "one changes the %s's version from %s to %s", d.Noun(), planned, patched).
				WithFix("set %s.version instead, which also selects that version's flags", d)
		}
	}

	return nil
}

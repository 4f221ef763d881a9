package collect

import (
	"bytes"
	"cmp"
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/render"
)

// addDriver adds a driver as it runs or, if it does not or is about to be replaced, as it is planned.
func (c *collector) addDriver(ctx context.Context, name driver.Name) error {
	live, file := c.cluster.Driver(name), c.Settings[name]
	asLive := live != nil && !c.Preflight

	if file == nil && !asLive {
		return nil
	}

	d, source := &evidence.Driver{Name: name, Runs: live != nil}, &driverSource{}
	c.result.Drivers, c.sources[name] = append(c.result.Drivers, d), source

	objects, isRendered := c.renderedFor(name)
	if err := c.addRendered(d, objects); err != nil {
		return err
	}

	if asLive {
		d.Version, source.workloads, source.mounted = live.Version(), live.Workloads, c.cluster.Configs[name]
		d.Mounted = evidence.Map(live.Config, c.trim.mounted)
	} else {
		d.Version = file.Section(name).Version
		d.Mounted = c.readPlannedConfig(ctx, name)
	}

	d.Workloads = evidence.Saw(c.trim.workloads(source.workloads))

	switch {
	case asLive:
	case !c.cluster.Installed.Seen: // the planned ones may not be those that run
		d.Workloads = evidence.Missed[[]*evidence.Workload](c.cluster.Installed.Gap())
	case !isRendered:
		d.Workloads = evidence.Missed[[]*evidence.Workload](c.whyNotRendered())
	}

	c.chooseSettings(d)

	return nil
}

func (c *collector) renderedFor(name driver.Name) (render.Objects, bool) {
	for _, rendered := range c.Rendered {
		if rendered.Name == name.ReleaseName() {
			return rendered.Objects, true
		}
	}

	return nil, false
}

func (c *collector) whyNotRendered() *evidence.Gap {
	refused := evidence.NewGap(evidence.CannotTell, "vsphere.yaml cannot be rendered as it is").
		WithFix("fix what the check settings reports")

	return cmp.Or(c.Unplanned, refused)
}

// addRendered notes the workloads, the Secret and the StorageClasses that vsphere.yaml gives.
func (c *collector) addRendered(d *evidence.Driver, objects render.Objects) error {
	source := c.sources[d.Name]
	replacesLive := !d.Runs || c.Preflight

	for _, o := range objects {
		var err error

		switch kind := o.GetKind(); {
		case kind == kindSecret && c.NoPasswords == nil:
			source.secret, err = convert[corev1.Secret](o)
		case kind == "StorageClass" && replacesLive:
			var class *storagev1.StorageClass

			class, err = convert[storagev1.StorageClass](o)
			c.result.File.Value.StorageClasses = append(c.result.File.Value.StorageClasses, trimStorageClass(*class))
		}

		if err != nil {
			return problem.New("%s is malformed: %w", o, err).WithFix("check the patches")
		}
	}

	var err error

	source.workloads, err = driver.WorkloadsIn(objects)

	return err
}

func convert[T any](o render.Object) (*T, error) {
	typed := new(T)

	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, typed)
}

// readPlannedConfig reads the user's own Secret, if the planned driver is to have one.
func (c *collector) readPlannedConfig(ctx context.Context, name driver.Name) evidence.Part[*evidence.ConfigFile] {
	file := c.Settings[name]

	switch section := file.Section(name); {
	case !c.cluster.Installed.Seen:
		return evidence.Missed[*evidence.ConfigFile](c.cluster.Installed.Gap())
	case section.ExistingSecret == "":
		return evidence.Saw[*evidence.ConfigFile](nil)
	case section.Namespace == "":
		return evidence.Missed[*evidence.ConfigFile](c.whyNotRendered())
	}

	read, err := ExistingSecret(ctx, c.cluster.Client, name, file)
	if err == nil {
		c.sources[name].mounted = read.Conf
	}

	return evidence.Read(c.trim.mounted(read.describe(name)), err)
}

// chooseSettings decides what is checked: the file, except for what it leaves to an existing Secret.
func (c *collector) chooseSettings(d *evidence.Driver) {
	source, file := c.sources[d.Name], c.Settings[d.Name]
	fileDecides := file != nil && file.Section(d.Name).ExistingSecret == ""

	switch {
	case !fileDecides && len(d.MountedSettings().VCenters) > 0:
		source.settings = &source.mounted.Config
		d.Settings = evidence.Saw(d.MountedSettings())
	case file != nil:
		source.settings = file
		d.Settings = evidence.Saw(settingsOf(file, d.Name))
	default:
		none := evidence.NewGap(evidence.CannotTell, "no readable config of the %s names a vCenter", d.Name.Noun()).
			WithFix("give a vsphere.yaml with -f")
		d.Settings = evidence.Missed[evidence.Settings](cmp.Or(d.Mounted.Gap(), none))
	}
}

// compareSecret reads a live driver's credential Secret, and keeps only how it compares.
func (c *collector) compareSecret(ctx context.Context, name driver.Name) (*evidence.RenderedSecret, error) {
	source := c.sources[name]
	main := source.workloads[0]

	live, err := c.cluster.Client.Secret(ctx, main.Namespace, name.SecretName())
	if live == nil || live.Annotations[driver.SecretChecksum] == "" {
		return nil, err
	}

	wanted := main.Annotations[driver.SecretChecksum]
	compared := &evidence.RenderedSecret{
		Secret:       evidence.Object{Kind: kindSecret, Namespace: live.Namespace, Name: live.Name},
		FitsWorkload: wanted == "" || wanted == live.Annotations[driver.SecretChecksum],
	}

	switch file := c.Settings[name]; {
	case file == nil || file.Section(name).ExistingSecret != "":
		compared.DiffersFromFile = evidence.Saw(false)
	case source.secret == nil:
		compared.DiffersFromFile = evidence.Missed[bool](cmp.Or(c.NoPasswords, c.whyNotRendered()))
	default:
		compared.DiffersFromFile = evidence.Saw(!maps.EqualFunc(source.secret.Data, live.Data, bytes.Equal))
	}

	return compared, nil
}

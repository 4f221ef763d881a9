package gitops

import (
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/render"
)

// previousObjects returns what the old files bring to the cluster. Parsing them takes time, so it is done on demand.
func (d *directory) previousObjects() render.Objects {
	if d.oldObjects != nil {
		return d.oldObjects
	}

	d.oldObjects = d.unwrapOldFiles(d.options.For)

	for _, name := range d.oldIndex.Vital {
		if _, isReadable := find(d.oldObjects, name.object()); !isReadable {
			d.oldObjects = append(d.oldObjects, name.object())
		}
	}

	return d.oldObjects
}

// unwrapOldFiles takes the empty system for the documents themselves.
func (d *directory) unwrapOldFiles(system driver.Bootstrap) render.Objects {
	var objects render.Objects

	for _, name := range d.oldIndex.Files {
		if name != notesName && name != kustomizationName && name != ksopsName {
			objects = append(objects, bootstrap.Unwrap(system, d.oldFiles[name])...)
		}
	}

	return objects
}

// nextObjects returns what the new files bring to the cluster.
func (d *directory) nextObjects() render.Objects {
	var objects render.Objects
	for _, name := range d.newIndex.Files {
		objects = append(objects, d.newFiles[name].Wrapped...)
	}

	if d.options.For.HasManagementCluster() {
		return objects
	}

	return append(objects, d.nextManifests()...)
}

// nextManifests returns the new documents that can be applied as they are.
func (d *directory) nextManifests() render.Objects {
	var objects render.Objects

	for _, name := range d.newIndex.Files {
		if next := d.newFiles[name]; next.isManifest() {
			objects = append(objects, next.Object)
		}
	}

	return objects
}

// find returns the object that has the kind and the name of another.
func find(objects render.Objects, like render.Object) (object render.Object, found bool) {
	i := slices.IndexFunc(objects, func(other render.Object) bool { return other.String() == like.String() })
	if i < 0 {
		return render.Object{}, false
	}

	return objects[i], true
}

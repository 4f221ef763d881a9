package vcenter

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// Ref identifies an object in one vCenter.
type Ref struct{ Type, Value string }

func refOf(r *types.ManagedObjectReference) Ref {
	if r == nil {
		return Ref{}
	}
	return Ref{r.Type, r.Value}
}

// Reference implements mo.Reference.
func (r Ref) Reference() types.ManagedObjectReference {
	return types.ManagedObjectReference{Type: r.Type, Value: r.Value}
}

// Entity is a folder, datacenter, cluster, resource pool, host or datastore.
type Entity struct {
	Name   string
	Parent Ref
	// APIVersion and Datastores are a host's.
	APIVersion string
	Datastores []Ref
	// URL is a datastore's.
	URL string
}

// Inventory is all that the account may see, except the VMs.
type Inventory struct {
	Root     Ref
	Entities map[Ref]Entity
}

// Inventory reads the inventory in one paged scan.
func (s *Session) Inventory(ctx context.Context) (*Inventory, error) {
	inv := &Inventory{Root: refOf(&s.vim.ServiceContent.RootFolder), Entities: map[Ref]Entity{}}
	named := []string{"name", "parent"}
	err := s.scan(ctx, map[string][]string{
		"Folder": named, "Datacenter": named, "ComputeResource": named, "ResourcePool": named,
		"HostSystem": {"name", "parent", "datastore", "summary.config.product"},
		"Datastore":  {"name", "parent", "summary.url"},
	}, func(content types.ObjectContent) error {
		var e Entity
		for _, p := range content.PropSet {
			switch v := p.Val.(type) {
			case types.ManagedObjectReference:
				e.Parent = refOf(&v)
			case types.AboutInfo:
				e.APIVersion = v.ApiVersion
			case types.ArrayOfManagedObjectReference:
				for _, datastore := range v.ManagedObjectReference {
					e.Datastores = append(e.Datastores, refOf(&datastore))
				}
			case string:
				if p.Name == "name" {
					e.Name = v
				} else {
					e.URL = v
				}
			}
		}
		inv.Entities[refOf(&content.Obj)] = e
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading vCenter's inventory: %w", err)
	}
	return inv, nil
}

// Ancestry lists an object and its ancestors, nearest first, as far as they can be seen.
func (inv *Inventory) Ancestry(ref Ref) []Ref {
	var chain []Ref
	for e, ok := inv.Entities[ref]; ok && ref != inv.Root; e, ok = inv.Entities[ref] {
		chain, ref = append(chain, ref), e.Parent
	}
	return chain
}

// Path returns an object's inventory path, such as "/Lab/host/Cluster".
func (inv *Inventory) Path(ref Ref) string {
	full := ""
	for _, step := range inv.Ancestry(ref) {
		full = "/" + inv.Entities[step].Name + full
	}
	return path.Join("/", full)
}

// OfType lists the entities of a type, sorted by path.
func (inv *Inventory) OfType(kind string) []Ref {
	refs := slices.DeleteFunc(slices.Collect(maps.Keys(inv.Entities)), func(r Ref) bool { return r.Type != kind })
	slices.SortFunc(refs, func(a, b Ref) int { return strings.Compare(inv.Path(a), inv.Path(b)) })
	return refs
}

// DatacenterName returns a datacenter as vsphere.yaml names it.
func (inv *Inventory) DatacenterName(ref Ref) string { return strings.TrimPrefix(inv.Path(ref), "/") }

// FindDatacenter resolves a name as the drivers' finder does: a path from the root, or a name that
// only one datacenter has.
func (inv *Inventory) FindDatacenter(name string) (Ref, bool) {
	var named []Ref
	for _, ref := range inv.OfType("Datacenter") {
		if strings.Contains(name, "/") && inv.Path(ref) == path.Join("/", name) {
			return ref, true
		}
		if inv.Entities[ref].Name == name {
			named = append(named, ref)
		}
	}
	if len(named) != 1 {
		return Ref{}, false
	}
	return named[0], true
}

// DatacenterOf returns the datacenter that holds a VM, or the zero Ref if the account cannot see it.
func (inv *Inventory) DatacenterOf(vm *VM) Ref {
	for _, ref := range slices.Concat(inv.Ancestry(vm.Host), inv.Ancestry(vm.Folder)) {
		if ref.Type == "Datacenter" {
			return ref
		}
	}
	return Ref{}
}

// pageSize is what we ask for. vCenter may send less.
const pageSize = 1000

// scan visits every object of the given types with those properties.
func (s *Session) scan(ctx context.Context, properties map[string][]string, visit func(types.ObjectContent) error) error {
	content := s.vim.ServiceContent
	// The view is private to the session, and ends with it.
	view, err := methods.CreateContainerView(ctx, s.vim, &types.CreateContainerView{
		This: *content.ViewManager, Container: content.RootFolder, Type: slices.Sorted(maps.Keys(properties)), Recursive: true,
	})
	if err != nil {
		return err
	}
	return s.retrieve(ctx, []types.ObjectSpec{{
		Obj: view.Returnval, Skip: new(true),
		SelectSet: []types.BaseSelectionSpec{&types.TraversalSpec{Type: "ContainerView", Path: "view"}},
	}}, properties, visit)
}

// retrieve follows vCenter's paging to the end.
func (s *Session) retrieve(ctx context.Context, objects []types.ObjectSpec, properties map[string][]string, visit func(types.ObjectContent) error) error {
	spec := types.PropertyFilterSpec{ObjectSet: objects}
	for _, kind := range slices.Sorted(maps.Keys(properties)) {
		spec.PropSet = append(spec.PropSet, types.PropertySpec{Type: kind, PathSet: properties[kind]})
	}
	collector := s.vim.ServiceContent.PropertyCollector
	first, err := methods.RetrievePropertiesEx(ctx, s.vim, &types.RetrievePropertiesEx{
		This: collector, SpecSet: []types.PropertyFilterSpec{spec}, Options: types.RetrieveOptions{MaxObjects: pageSize},
	})
	if err != nil || first.Returnval == nil {
		return err
	}
	for page := *first.Returnval; ; {
		for _, object := range page.Objects {
			if err := visit(object); err != nil {
				return err
			}
		}
		if page.Token == "" {
			return nil
		}
		next, err := methods.ContinueRetrievePropertiesEx(ctx, s.vim, &types.ContinueRetrievePropertiesEx{This: collector, Token: page.Token})
		if err != nil {
			return err
		}
		page = next.Returnval
	}
}

func decodeVM(content types.ObjectContent) (vm mo.VirtualMachine, err error) {
	content.MissingSet = nil // an orphaned VM lacks most properties, and is no reason to stop
	err = mo.LoadObjectContent([]types.ObjectContent{content}, &vm)
	return vm, err
}

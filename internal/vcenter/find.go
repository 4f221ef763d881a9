package vcenter

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// wanted describes the VM of one node.
type wanted struct {
	// UUIDs are tried in order.
	UUIDs    []string
	Hostname string
}

// UnreadableError means that the VMs of some nodes exist, but that the account may not read them.
type UnreadableError struct {
	Username string
	// Hostnames are those of the nodes.
	Hostnames []string
}

func (e *UnreadableError) Error() string {
	return e.Unwrap().Error()
}

// Unwrap returns the cause and the fix.
func (e *UnreadableError) Unwrap() error {
	return problem.New("%s may not read the VM of the node %s", e.Username, e.Hostnames[0]).
		WithFix("give it a role on each node's VM, at least ReadOnly")
}

// fewNodes is the most nodes for which single look-ups beat a scan of every VM. vSphere has no batch look-up.
const fewNodes = 8

// FindVMs returns every VM that has the UUID or the host name of a node, sorted by name.
func (s *Session) FindVMs(ctx context.Context, nodes []corev1.Node) ([]evidence.VM, error) {
	all := make([]wanted, len(nodes))
	for i := range nodes {
		all[i] = wanted{UUIDs: evidence.UUIDsOf(&nodes[i]), Hostname: nodes[i].Name}
	}

	vms, err := s.findVMs(ctx, all)
	if err != nil {
		return nil, fmt.Errorf("looking for the nodes' VMs: %w", err)
	}

	slices.SortFunc(vms, func(a, b evidence.VM) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Ref.ID(), b.Ref.ID()))
	})

	return vms, nil
}

// search collects the VMs that one call of FindVMs comes across.
type search struct {
	*Session
	// matching are the VMs to read. vCenter has withheld the properties of the unreadable ones from the account,
	// and does not have those of the unavailable ones.
	matching, unreadable, unavailable map[evidence.Ref]bool
}

func (s *Session) findVMs(ctx context.Context, all []wanted) ([]evidence.VM, error) {
	q := &search{
		Session:     s,
		matching:    map[evidence.Ref]bool{},
		unreadable:  map[evidence.Ref]bool{},
		unavailable: map[evidence.Ref]bool{},
	}

	find := q.scanFor

	switch {
	case s.isShared():
		find = q.findInSharedScan
	case len(all) <= fewNodes:
		find = q.lookUp
	}

	err := find(ctx, all)
	if err != nil {
		return nil, err
	}

	vms, err := q.read(ctx)
	if err != nil || len(q.unreadable)+len(q.unavailable) == 0 {
		return vms, err
	}

	return q.accountForRest(ctx, all, vms)
}

func (q *search) lookUp(ctx context.Context, all []wanted) error {
	var mu sync.Mutex

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(fewNodes)

	for _, w := range all {
		group.Go(func() error {
			byUUID, err := q.withUUIDs(ctx, w.UUIDs)
			if err != nil {
				return err
			}

			byName, err := methods.FindAllByDnsName(ctx, q.vim, &types.FindAllByDnsName{
				This: *q.vim.ServiceContent.SearchIndex, DnsName: w.Hostname, VmSearch: true,
			})
			if err != nil {
				return err
			}

			mu.Lock()
			defer mu.Unlock()

			for _, ref := range slices.Concat(byUUID, byName.Returnval) {
				q.matching[refOf(&ref)] = true
			}

			return nil
		})
	}

	return group.Wait()
}

func (q *search) withUUIDs(ctx context.Context, uuids []string) ([]types.ManagedObjectReference, error) {
	var found []types.ManagedObjectReference
	for _, uuid := range uuids {
		response, err := methods.FindAllByUuid(ctx, q.vim, &types.FindAllByUuid{
			This: *q.vim.ServiceContent.SearchIndex, Uuid: uuid, VmSearch: true, InstanceUuid: new(false),
		})
		if err != nil {
			return nil, err
		}

		found = append(found, response.Returnval...)
	}

	return found, nil
}

func (q *search) scanFor(ctx context.Context, all []wanted) error {
	index, err := q.indexVMs(ctx)
	if err != nil {
		return err
	}

	q.useIndex(index, all)

	return nil
}

// findInSharedScan looks up by itself each node that the scan lacks, since its VM may be newer than that.
func (q *search) findInSharedScan(ctx context.Context, all []wanted) error {
	index, err := q.indexVMs(ctx)
	if err != nil {
		return err
	}

	q.useIndex(index, all)

	isIndexed := func(w wanted) bool {
		return slices.ContainsFunc(w.UUIDs, func(uuid string) bool { return len(index.byKey[uuid]) > 0 })
	}

	return q.lookUp(ctx, slices.DeleteFunc(slices.Clone(all), isIndexed))
}

func (q *search) useIndex(index vmIndex, all []wanted) {
	maps.Copy(q.unreadable, index.unreadable)
	maps.Copy(q.unavailable, index.unavailable)

	for _, w := range all {
		for _, key := range append(slices.Clone(w.UUIDs), w.Hostname) {
			for _, ref := range index.byKey[strings.ToLower(key)] {
				q.matching[ref] = true
			}
		}
	}
}

func (q *search) read(ctx context.Context) ([]evidence.VM, error) {
	if len(q.matching) == 0 {
		return nil, nil
	}

	var objects []types.ObjectSpec
	for ref := range q.matching {
		objects = append(objects, types.ObjectSpec{Obj: reference(ref)})
	}

	var vms []evidence.VM
	properties := map[string][]string{"VirtualMachine": vmProperties()}
	err := q.retrieve(ctx, objects, properties, func(content types.ObjectContent) error {
		if unreadable(content) {
			q.unreadable[refOf(&content.Obj)] = true

			return nil
		}

		// A VM that is orphaned, or whose host is disconnected, lacks properties. That is no reason to stop.
		incomplete := len(content.MissingSet) > 0
		content.MissingSet = nil

		var vm mo.VirtualMachine
		if err := mo.LoadObjectContent([]types.ObjectContent{content}, &vm); err != nil {
			return err
		}

		if incomplete || vm.Config == nil {
			q.unavailable[refOf(&content.Obj)] = true
		} else {
			vms = append(vms, summarize(vm))
		}

		return nil
	})

	return vms, err
}

// accountForRest looks for the nodes' VMs among those that could not be read, so that nobody takes one for deleted.
// It adds the unavailable ones, and fails for an unreadable one. Other VMs do not matter.
func (q *search) accountForRest(ctx context.Context, all []wanted, vms []evidence.VM) ([]evidence.VM, error) {
	var hostnames []string

	for _, w := range all {
		if slices.ContainsFunc(vms, func(vm evidence.VM) bool { return slices.Contains(w.UUIDs, vm.UUID) }) {
			continue
		}

		for _, uuid := range w.UUIDs {
			found, err := q.withUUIDs(ctx, []string{uuid})
			if err != nil {
				return nil, err
			}

			for _, object := range found {
				ref := refOf(&object)

				switch {
				case q.unreadable[ref]:
					hostnames = append(hostnames, w.Hostname)
				case q.unavailable[ref]:
					vms = append(vms, evidence.VM{Ref: ref, Name: ref.ID(), UUID: uuid, Unavailable: true})
				}
			}
		}
	}

	if len(hostnames) > 0 {
		return vms, &UnreadableError{Username: q.account.Username, Hostnames: slices.Compact(hostnames)}
	}

	return vms, nil
}

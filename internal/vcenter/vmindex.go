package vcenter

import (
	"context"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// vmIndex is what it takes to find a node's VM among all that the account sees.
type vmIndex struct {
	// byKey has the VMs by their UUID and by their host name, both in lower case.
	byKey map[string][]evidence.Ref
	// unreadable and unavailable are as in search.
	unreadable, unavailable map[evidence.Ref]bool
}

// indexVMs reads two properties of every VM, in one paged scan.
func (s *Session) indexVMs(ctx context.Context) (vmIndex, error) {
	return scanOnce(s, "VMs", func() (vmIndex, error) {
		index := vmIndex{
			byKey:       map[string][]evidence.Ref{},
			unreadable:  map[evidence.Ref]bool{},
			unavailable: map[evidence.Ref]bool{},
		}
		properties := map[string][]string{evidence.TypeVM: {"config.uuid", "guest.hostName"}}
		err := s.scan(ctx, properties, index.add)

		return index, err
	})
}

func (x vmIndex) add(content types.ObjectContent) error {
	ref := refOf(&content.Obj)

	if unreadable(content) {
		x.unreadable[ref] = true
	}

	isUUID := func(p types.DynamicProperty) bool { return p.Name == "config.uuid" }
	if !slices.ContainsFunc(content.PropSet, isUUID) {
		x.unavailable[ref] = true
	}

	for _, property := range content.PropSet {
		if text, _ := property.Val.(string); text != "" {
			key := strings.ToLower(text)
			x.byKey[key] = append(x.byKey[key], ref)
		}
	}

	return nil
}

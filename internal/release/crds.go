package release

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/vsphere-install/vsphere-install/internal/crd"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/render"
)

// Like a namespace, a CRD is in no release record. So neither a rollback nor an uninstall, ours or Helm's, touches it.

// compareCRDs plans to create the CRDs that are missing, and to update those of ours that are older.
func (r *Run) compareCRDs(ctx context.Context, crds render.Objects) error {
	for _, want := range crds {
		live, err := r.api.get(ctx, refOf(want))
		if err != nil {
			return err
		}

		if exists(live) && !crd.Upgrades(want, live) {
			continue
		}

		c := Change{ref: refOf(want), want: want, isStaleKey: func(string) bool { return false }}
		if err := r.api.compare(ctx, &c); err != nil {
			return err
		}

		if c.Action == Replace {
			return problem.New("%s cannot be updated in place, and deleting it would delete snapshots", c.ref).
				WithFix("set csi.snapshots.controller.crds to false")
		}

		r.crds = append(r.crds, c)
	}

	return nil
}

// definedBy names the kind that a CRD defines, in its only version.
func definedBy(c Change) ref {
	return ref{
		APIVersion: stringAt(c.want, "spec", "group") + "/v1",
		Kind:       stringAt(c.want, "spec", "names", "kind"),
	}
}

// bringsKindOf reports whether the run creates the CRD of an object.
func (r *Run) bringsKindOf(o ref) bool {
	return slices.ContainsFunc(r.crds, func(c Change) bool {
		return c.Action == Create && definedBy(c) == ref{APIVersion: o.APIVersion, Kind: o.Kind}
	})
}

// writeCRDs returns once the API server serves their kinds.
func (r *Run) writeCRDs(ctx context.Context, observer Observer) error {
	for _, c := range r.crds {
		if err := r.api.write(ctx, c); err != nil {
			return err
		}

		observer.Wrote(c)
	}

	for _, c := range r.crds {
		if err := r.api.awaitKind(ctx, definedBy(c)); err != nil {
			return err
		}
	}

	return nil
}

func (a *api) awaitKind(ctx context.Context, kind ref) error {
	// With several API servers, a CRD takes five seconds to be established.
	const interval, patience = 100 * time.Millisecond, time.Minute

	err := wait.PollUntilContextTimeout(ctx, interval, patience, true, func(ctx context.Context) (bool, error) {
		a.forgetDiscovery(kind.APIVersion)

		_, err := a.mapping(ctx, kind)
		if errors.Is(err, errKindNotServed) {
			return false, nil
		}

		return err == nil, err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return problem.New("the API server does not serve the kind %s, although its CRD exists", kind.Kind).
			WithFix("its conditions say why:\n  " +
				"kubectl describe crd -l app.kubernetes.io/name=vsphere-snapshot-crds")
	}

	return err
}

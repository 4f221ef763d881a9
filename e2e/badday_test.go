package e2e

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
)

func TestEachReadIsRetriedAfterA429(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})

	var throttled sync.Map
	e.proxy.Intercept(func(read string) int {
		_, before := throttled.LoadOrStore(read, struct{}{})
		if before {
			return 0
		}

		return http.StatusTooManyRequests
	})

	e.ok("install").lacks("UNKNOWN")

	for _, read := range []string{"GET /version", "GET /apis", "GET /apis/apps/v1"} {
		if _, was := throttled.Load(read); !was {
			t.Errorf("%s was not among the reads", read)
		}
	}
}

// limitSecrets leaves room for some more Secrets in a namespace. No controller counts them in the lab, but
// admission does from then on.
func (e *env) limitSecrets(namespace string, room int) {
	e.Helper()

	e.create(fmt.Sprintf(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: secrets, namespace: %s},
		spec: {hard: {secrets: "9"}}, status: {hard: {secrets: "9"}, used: {secrets: "%d"}}}`, namespace, 9-room))
}

func TestAFullQuotaLeavesNoPendingRevision(t *testing.T) {
	t.Parallel()

	const upgrade = "install --set cpi.logLevel=3 --set csi.controller.logLevel=3"

	e := newEnv(t, setup{})
	e.ok("install -n limited")
	before := e.snapshot()

	// Each record fits by itself, but not both.
	e.limitSecrets("limited", 1)
	e.run(upgrade).exits(1).
		has("exceeded quota: secrets", "raise that ResourceQuota", "No driver was changed").
		lacks("cluster-admin", "unfinished")

	e.refuses(upgrade, "exceeded quota: secrets", "raise that ResourceQuota").lacks("cluster-admin")

	e.remove("resourcequotas.v1./limited/secrets")
	e.sameAs(before, "after the refusals")
}

func TestATerminatingNamespaceIsNamed(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	e.ok("install --set csi.controller.logLevel=2")

	e.remove("namespaces.v1.//" + csiNamespace) // No controller empties it in the lab.

	e.refuses("install --set csi.controller.logLevel=2", "the namespace "+csiNamespace+" is Terminating").
		lacks("cluster-admin")

	e.refuses("rollback", "because it is being terminated", "wait until the namespace is gone").lacks("cluster-admin")
}

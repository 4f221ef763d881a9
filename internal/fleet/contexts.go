package fleet

import (
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

func membersOfContexts(kubeconfig *kube.Kubeconfig) ([]*Member, error) {
	var members []*Member
	for _, name := range kubeconfig.Contexts() {
		members = append(members, &Member{Name: name, Context: name})
	}

	if len(members) == 0 {
		return nil, problem.New("the kubeconfig has no context").WithFix("set KUBECONFIG or pass --kubeconfig")
	}

	return members, nil
}

// findCluster looks the member's context up. It never takes another in its place.
func (m *Member) findCluster(kubeconfig *kube.Kubeconfig) (err error) {
	contexts := kubeconfig.Contexts()

	if !slices.Contains(contexts, m.Context) {
		fix := "set kubeContext in " + m.ConfigPath()
		if nearest := schema.Nearest(m.Context, contexts); nearest != "" {
			fix += fmt.Sprintf(", perhaps to %q", nearest)
		}

		return problem.New("the kubeconfig has no context %q", m.Context).WithFix("%s", fix)
	}

	m.access = kubeconfig.Access(m.Context)
	m.endpoint, err = kubeconfig.Endpoint(m.Context)

	return err
}

// refuseTwins fails the members that name one cluster. Nothing shows which of two directories has its settings, so
// both fail. Of several contexts, the first goes on.
func refuseTwins(members []*Member) {
	byEndpoint := map[kube.Endpoint][]*Member{}
	for _, m := range members {
		byEndpoint[m.endpoint] = append(byEndpoint[m.endpoint], m)
	}

	for _, m := range members {
		twins := byEndpoint[m.endpoint]
		isFirstContext := m.isOnlyContext() && m == twins[0]

		if len(twins) == 1 || isFirstContext {
			continue
		}

		other := twins[slices.IndexFunc(twins, func(twin *Member) bool { return twin != m })]

		fix := "give each its own kubeContext"
		if m.isOnlyContext() {
			fix = "leave one out, with --only"
		}

		m.Err = problem.New("%s names the same cluster, at %s", other.Name, m.endpoint.Server).WithFix("%s", fix)
	}
}

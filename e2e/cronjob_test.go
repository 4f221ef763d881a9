package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
)

// asCronJob applies the example, and returns the flags with which doctor runs as its pod does.
func (e *env) asCronJob() string {
	e.Helper()
	e.ensurePrivilegedNamespace(csiNamespace)

	// Pod Security warns of a pod that it would refuse.
	e.kubectl("", "apply", "--warnings-as-errors", "-f", repoPath("examples/cronjob")).exits(0)

	job := get(e.BatchV1().CronJobs("vsphere-doctor").Get(e.Context(), "vsphere-doctor", metav1.GetOptions{}))(e)
	pod := job.Spec.JobTemplate.Spec.Template.Spec
	e.must(e.BatchV1().CronJobs(job.Namespace).Delete(e.Context(), job.Name, metav1.DeleteOptions{}))

	token := e.kubectl("", "create", "token", pod.ServiceAccountName, "-n", job.Namespace).exits(0).stdout
	server := get(clientcmd.LoadFromFile(e.proxy.Kubeconfig))(e).Clusters["lab"].Server
	kubeconfig := get(e.WriteKubeconfig(server, strings.TrimSpace(token)))(e)

	e.eventually("the role is in force", func() bool {
		asked := e.kubectl("", "--kubeconfig", kubeconfig, "auth", "can-i", "get", "configmaps", "-n", csiNamespace)

		return asked.code == 0
	})

	return strings.Join(pod.Containers[0].Args, " ") + " --kubeconfig " + kubeconfig
}

// requireTheAdministratorsView returns what doctor has read as the CronJob.
func (e *env) requireTheAdministratorsView() []string {
	e.Helper()
	e.withoutConfig()

	line := e.asCronJob()
	want := decode[doctor.Report](e.run("doctor -o json"))

	var (
		mu    sync.Mutex
		reads []string
	)

	e.proxy.Intercept(func(read string) int {
		mu.Lock()
		defer mu.Unlock()

		reads = append(reads, read)

		return 0
	})
	defer e.proxy.Intercept(nil)

	r := e.run(line + " -o json").writesNothing()
	got := decode[doctor.Report](r)

	if got.Summary != want.Summary || got.Summary.Unknown > 0 || faultsIn(got) != faultsIn(want) {
		e.Errorf("the CronJob finds %+v\n%s\nand the administrator %+v\n%s",
			got.Summary, faultsIn(got), want.Summary, faultsIn(want))
	}

	return reads
}

// faultsIn leaves out the fixes, which name the kubeconfig.
func faultsIn(report doctor.Report) string {
	var text strings.Builder

	for _, f := range report.Checks {
		if f.Status != doctor.Pass {
			fmt.Fprintf(&text, "%s [%s] %s: %s %s\n", f.Status, f.ID, f.Subject, f.Message, f.Symptoms)
		}
	}

	return text.String()
}

func TestTheCronJobsRoleSeesEverythingAndNoMore(t *testing.T) {
	t.Parallel()

	// This cluster has all that doctor reads only if it is there, and some faults.
	e := newEnv(t, setup{})
	e.configure("csi: {snapshots: {controller: {enabled: true}}}\n")
	e.ok("install")
	e.addVolume("data")
	e.attachTo("worker-1")
	e.create(inTreePV("a", `volumePath: "[shared] a.vmdk"`))
	e.create(migrationRecord)
	addingWebhook(e)
	servingExpiredWebhook(e)
	e.settle(untilReady)

	reads := e.requireTheAdministratorsView()

	e = newEnv(t, setup{cluster: rke2})
	e.installOld(rancherCPI.with(func(o *old) { o.Version = "1.29.0" }))
	e.installOld(rancherCSI)
	e.addCRD("helm.cattle.io", "HelmChart", "Namespaced")

	reads = append(reads, e.requireTheAdministratorsView()...)

	for _, name := range []string{"vsphere-doctor", "vsphere-doctor-drivers"} {
		for _, rule := range get(e.RbacV1().ClusterRoles().Get(t.Context(), name, metav1.GetOptions{}))(e).Rules {
			requireReadOnlyAndUsed(t, rule, reads)
		}
	}
}

func requireReadOnlyAndUsed(t *testing.T, rule rbacv1.PolicyRule, reads []string) {
	t.Helper()

	for _, resource := range rule.Resources {
		for _, verb := range rule.Verbs {
			kind, subresource, _ := strings.Cut(resource, "/")

			pattern, isRead := map[string]string{
				"list": `^GET .*/` + kind + `(\?|$)`,
				"get":  `^GET .*/` + kind + `/[^/?]+/?` + subresource + `(\?|$)`,
			}[verb]
			if resource == "subjectaccessreviews" {
				pattern, isRead = `^POST .*/`+kind, true
			}

			switch {
			case !isRead, resource == "secrets" && len(rule.ResourceNames) == 0:
				t.Errorf("the role may %s %s", verb, resource)
			case !slices.ContainsFunc(reads, regexp.MustCompile(pattern).MatchString):
				t.Errorf("the role may %s %s, which doctor never does", verb, resource)
			}
		}
	}
}

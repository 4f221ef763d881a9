package e2e

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The API server forgets a policy or a webhook only some time after it is deleted. So each acts in one namespace,
// which no other test uses.

func dryRunOnly() metav1.CreateOptions {
	return metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
}

// policy is a ValidatingAdmissionPolicy with its default reason, which gives status 422.
type policy struct {
	namespace, resource, operations string
	// allows and says are CEL.
	allows, says string
}

// enforce adds a policy, and waits until the API server enforces it. lift removes it.
func (e *env) enforce(p policy) (lift func()) {
	e.Helper()

	name := strings.ToLower(p.namespace + "-" + strings.ReplaceAll(p.operations, ", ", "-"))

	// It also denies one ConfigMap, which shows when it is in force.
	e.create(fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[2]s}}
    resourceRules:
      - {apiGroups: ["*"], apiVersions: ["*"], resources: [%[3]s], operations: [%[4]s]}
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [%[1]s]}
  validations: [{expression: %[5]q, messageExpression: %[6]q}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`, name, p.namespace, p.resource, p.operations, "object.kind != 'ConfigMap' && ("+p.allows+")", p.says))

	inForce := func() bool {
		trial := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}
		_, err := e.CoreV1().ConfigMaps(p.namespace).Create(e.Context(), trial, dryRunOnly())

		return err != nil
	}

	e.eventually("the policy is in force", inForce)

	remove := func() {
		ctx := context.WithoutCancel(e.Context())
		policies := e.AdmissionregistrationV1()

		// These fail if the policy has been lifted already.
		_ = policies.ValidatingAdmissionPolicyBindings().Delete(ctx, name, metav1.DeleteOptions{})
		_ = policies.ValidatingAdmissionPolicies().Delete(ctx, name, metav1.DeleteOptions{})
	}
	e.Cleanup(remove)

	return func() {
		remove()
		e.eventually("the policy is lifted", func() bool { return !inForce() })
	}
}

// narrowDaemonSets adds a webhook that gives the DaemonSets of a namespace one more label to select nodes by.
func (e *env) narrowDaemonSets(namespace, label, value string) {
	e.Helper()

	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			return
		}

		const addLabel = `[{"op": "add", "path": "/spec/template/spec/nodeSelector/%s", "value": %q}]`
		review.Response = &admissionv1.AdmissionResponse{
			UID:       review.Request.UID,
			Allowed:   true,
			PatchType: new(admissionv1.PatchTypeJSONPatch),
			Patch:     fmt.Appendf(nil, addLabel, label, value),
		}

		_ = json.NewEncoder(w).Encode(review) // The API server may be gone.
	}))
	e.Cleanup(server.Close)

	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	e.create(fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: narrow-%[1]s}
webhooks:
  - name: narrow.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {url: %[2]q, caBundle: %[3]s}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[4]s}}
    rules: [{apiGroups: [apps], apiVersions: [v1], resources: [daemonsets], operations: [CREATE, UPDATE]}]
`, label, server.URL, base64.StdEncoding.EncodeToString(ca), namespace))

	e.eventually("the webhook is called", func() bool {
		set := &appsv1.DaemonSet{
			ObjectMeta: metav1.ObjectMeta{Name: "trial"},
			Spec:       e.daemonSet(namespace, "vsphere-csi-node").Spec,
		}

		set, err := e.AppsV1().DaemonSets(namespace).Create(e.Context(), set, dryRunOnly())

		return err == nil && set.Spec.Template.Spec.NodeSelector[label] == value
	})
}

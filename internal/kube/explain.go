package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Explain adds what was tried and what to do next to the error of a request. It passes nil through.
func (c *Client) Explain(action string, err error) error {
	_, explained := errors.AsType[*explainedError](err)
	if err == nil || explained || errors.Is(err, context.Canceled) {
		return err
	}

	return &explainedError{text: c.explanation(action, err), cause: err}
}

// explainedError has its own text, because the server's may quote a Secret that it has refused.
type explainedError struct {
	text  string
	cause error
}

func (e *explainedError) Error() string { return e.text }
func (e *explainedError) Unwrap() error { return e.cause }

func (c *Client) explanation(action string, err error) string {
	const checkPath = "check --kube-context and any VPN or firewall"

	netErr, isNet := errors.AsType[net.Error](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	login, loginFailed := errors.AsType[*loginError](err)

	switch {
	case loginFailed:
		return fmt.Sprintf("the kubeconfig's login to the cluster at %s failed: %v; "+
			"log in again, or pass another --kubeconfig", c.Server, login)
	case apierrors.IsUnauthorized(err):
		return fmt.Sprintf("the cluster at %s rejected the kubeconfig's credentials; "+
			"log in again, or pass another --kubeconfig", c.Server)
	case untrusted:
		return fmt.Sprintf("cannot %s: %v; check the kubeconfig's certificate authority", action, err)
	case isNet && netErr.Timeout(), errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("the cluster at %s did not answer within %s; %s", c.Server, c.timeout, checkPath)
	case isNet:
		if opErr, ok := errors.AsType[*net.OpError](err); ok {
			err = opErr.Err
		}

		return fmt.Sprintf("cannot reach the cluster at %s to %s: %v; %s", c.Server, action, err, checkPath)
	}

	return fmt.Sprintf("cannot %s: %s", action, c.CauseAndFix(err))
}

// CauseAndFix returns the server's answer without any password that it quotes, and what to do about it.
func (c *Client) CauseAndFix(err error) string {
	if explained, ok := errors.AsType[*explainedError](err); ok {
		err = explained.cause
	}

	text := c.Filter.Line(err.Error())
	if fix := fixFor(err); fix != "" {
		text += "; " + fix
	}

	return text
}

// fixFor goes by who has said no. RBAC, quotas and admission all answer "forbidden", and only the text tells them apart.
func fixFor(err error) string {
	switch {
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return WaitForNamespace
	case DeniedByPolicy(err):
		return "change the settings to satisfy that policy, or exempt the drivers from it"
	case apierrors.IsForbidden(err) && says(err, "exceeded quota", "failed quota", "status unknown for quota"):
		return "raise that ResourceQuota, or delete what the namespace no longer needs"
	case apierrors.IsForbidden(err) && isAboutRights(err):
		return "use a kubeconfig with cluster-admin rights"
	case IsRefusal(err):
		return "check the settings and patches that shape it"
	case apierrors.IsTooManyRequests(err), apierrors.IsServiceUnavailable(err):
		return "the API server is overloaded or restarting, so try again"
	}

	return ""
}

// WaitForNamespace is the fix for a namespace that is Terminating.
const WaitForNamespace = "wait until the namespace is gone, and run this again. " +
	"If it stays Terminating, its conditions say why: kubectl get namespaces -o yaml"

// DeniedByPolicy reports whether an admission policy or webhook has refused a request. Either may use any status code.
func DeniedByPolicy(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return false
	}

	message := status.ErrStatus.Message
	byWebhook := strings.Contains(message, "admission webhook") && strings.Contains(message, "denied the request")

	return byWebhook || strings.Contains(message, "ValidatingAdmissionPolicy")
}

// isAboutRights is also true for a refusal that gives no reason, as that of a proxy may not.
func isAboutRights(err error) bool {
	return says(err, `User "`, "is attempting to grant") || apierrors.IsUnexpectedServerError(err)
}

func says(err error, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
}

// IsRefusal tells the server's "no" from a failure, such as a lost connection, after which it is worth trying again.
func IsRefusal(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || DeniedByPolicy(err)
}

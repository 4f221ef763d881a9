package kube

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Explain turns the error of a request into a problem that says what was tried, and what to do next. It passes nil
// through.
func (c *Client) Explain(action string, err error) error {
	_, explained := errors.AsType[*problem.Problem](err)
	if err == nil || explained || errors.Is(err, context.Canceled) {
		return err
	}

	// The server's own text is not shown as it is, because it may quote a Secret that the server has refused.
	return c.explanation(action, err).Wrapping(err)
}

func (c *Client) explanation(action string, err error) *problem.Problem {
	const (
		checkPath  = "check the context, and any VPN or firewall"
		logInAgain = "log in again, or pass another --kubeconfig"
	)

	netErr, isNet := errors.AsType[net.Error](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	login, loginFailed := errors.AsType[*loginError](err)

	switch {
	case loginFailed:
		return problem.New("the kubeconfig's login to the cluster at %s failed: %s",
			c.Server, c.Filter.Text(login.Error())).WithFix(logInAgain)
	case apierrors.IsUnauthorized(err):
		return problem.New("the cluster at %s rejected the kubeconfig's credentials", c.Server).WithFix(logInAgain)
	case untrusted:
		return problem.New("cannot %s: %s", action, c.Filter.Line(err.Error())).
			WithFix("check the kubeconfig's certificate authority")
	case isNet && netErr.Timeout(), errors.Is(err, context.DeadlineExceeded):
		return problem.New("the cluster at %s did not answer within %s", c.Server, c.timeout).WithFix(checkPath)
	case isNet:
		if opErr, ok := errors.AsType[*net.OpError](err); ok {
			err = opErr.Err
		}

		return problem.New("cannot reach the cluster at %s to %s: %w", c.Server, action, err).WithFix(checkPath)
	}

	return c.Refused("cannot "+action, err)
}

// Refused returns what has happened, with the server's answer and what to do about it. It has no password that the
// answer quotes, and does not wrap it.
func (c *Client) Refused(what string, err error) *problem.Problem {
	if explained, ok := errors.AsType[*problem.Problem](err); ok {
		err = cmp.Or(explained.Unwrap(), err)
	}

	return problem.New("%s: %s", what, c.Filter.Line(err.Error())).WithFix("%s", fixFor(err))
}

// fixFor goes by who has said no. RBAC, quotas and admission all answer "forbidden", and only the text tells them
// apart.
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
	"If it stays Terminating, its conditions say why:\n  kubectl get namespaces -o yaml"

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

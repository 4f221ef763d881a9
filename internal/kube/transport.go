package kube

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"
)

// The kubeconfig's login, an exec plugin or an OIDC refresh, runs inside a request. The two transports here
// stand on either side of it: loginWatch, then the login, then timeLimit, then the network.

// loginError is a failure to get credentials. The request was not sent.
type loginError struct{ cause error }

func (e *loginError) Error() string { return e.cause.Error() }
func (e *loginError) Unwrap() error { return e.cause }

// loggedInKey is the context key of a *bool that timeLimit sets when a request has passed the login.
type loggedInKey struct{}

// loginWatch tells the errors of the login from those of the network.
type loginWatch struct{ next http.RoundTripper }

func (w loginWatch) RoundTrip(request *http.Request) (*http.Response, error) {
	loggedIn := false
	ctx := context.WithValue(request.Context(), loggedInKey{}, &loggedIn)

	response, err := w.next.RoundTrip(request.WithContext(ctx))
	if err != nil && !loggedIn {
		return nil, &loginError{cause: err}
	}

	return response, err
}

// timeLimit bounds a request and the reading of its answer. A login in a browser takes as long as it takes.
type timeLimit struct {
	next    http.RoundTripper
	timeout time.Duration
}

func (l timeLimit) RoundTrip(request *http.Request) (*http.Response, error) {
	if loggedIn, ok := request.Context().Value(loggedInKey{}).(*bool); ok {
		*loggedIn = true
	}

	client := http.Client{
		Transport:     l.next,
		Timeout:       l.timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}

	response, err := client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return nil, withURL.Err // the outer client adds the URL again
	}

	return response, err
}

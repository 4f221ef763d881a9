package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
	"oras.land/oras-go/v2/registry/remote/retry"
)

// registry is the place in an OCI registry under which the charts and the image go.
type registry struct {
	host, path string
	plainHTTP  bool
	client     remote.Client
}

// parseRegistry takes HOST or HOST/PATH, which may start with oci://, https:// or, for no TLS, http://.
func parseRegistry(address string) (*registry, error) {
	if strings.Contains(address, "@") {
		return nil, errors.New("REGISTRY has an @; leave out any login, and run \"helm registry login\" instead")
	}

	scheme, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		scheme, rest = "oci", address
	}

	host, dir, _ := strings.Cut(strings.TrimSuffix(rest, "/"), "/")
	target := &registry{host: host, path: dir, plainHTTP: scheme == "http"}

	isKnownScheme := scheme == "oci" || scheme == "https" || scheme == "http"
	// Container runtimes take any other first part for an account on Docker Hub.
	isHost := strings.ContainsAny(host, ".:") || host == "localhost"

	if !isKnownScheme || !isHost || target.repository(programName).Reference.Validate() != nil {
		return nil, fmt.Errorf("REGISTRY is %q; write a host and a path in lower case, like registry.example.com/team",
			address)
	}

	return target, nil
}

// openRegistry makes sure that the registry answers, and accepts the login that Helm or Docker has stored.
func openRegistry(ctx context.Context, address string) (*registry, error) {
	target, err := parseRegistry(address)
	if err != nil {
		return nil, err
	}

	logins, err := storedLogins(ctx)
	if err != nil {
		return nil, err
	}

	target.client = &auth.Client{
		Client:     retry.DefaultClient,
		Cache:      auth.NewCache(),
		Credential: credentials.Credential(logins),
	}

	server := remote.Registry{RepositoryOptions: remote.RepositoryOptions{
		Client:    target.client,
		Reference: target.repository(programName).Reference,
		PlainHTTP: target.plainHTTP,
	}}

	err = server.Ping(ctx)
	if err != nil {
		return nil, target.explain(err)
	}

	return target, nil
}

// storedLogins looks where "helm push" does, so that one login serves the charts and the image.
func storedLogins(ctx context.Context) (credentials.Store, error) {
	file, err := output(command(ctx, "helm", "env", "HELM_REGISTRY_CONFIG"))
	if err != nil {
		return nil, err
	}

	helm, err := credentials.NewStore(file, credentials.StoreOptions{DetectDefaultNativeStore: true})
	if err != nil {
		return nil, err
	}

	docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{DetectDefaultNativeStore: true})
	if err != nil {
		return nil, err
	}

	return credentials.NewStoreWithFallbacks(helm, docker), nil
}

func (g *registry) repository(name string) *remote.Repository {
	repository := &remote.Repository{Client: g.client, PlainHTTP: g.plainHTTP}
	repository.Reference.Registry = g.host
	repository.Reference.Repository = strings.TrimPrefix(g.path+"/"+name, "/")

	return repository
}

func (g *registry) String() string { return path.Join(g.host, g.path) }

// explain adds the fix to a request's error, where there is one.
func (g *registry) explain(err error) error {
	var response *errcode.ErrorResponse

	isDenied := errors.As(err, &response) &&
		(response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden)

	switch {
	case isDenied, errors.Is(err, auth.ErrBasicCredentialNotFound):
		return fmt.Errorf("%s wants a login that may push: %w\nTo log in, run:\n  helm registry login %s",
			g, err, g.host)
	case errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%s has no TLS; to push to it all the same, set REGISTRY=http://%s", g.host, g)
	default:
		return fmt.Errorf("cannot use the registry %s: %w", g, err)
	}
}

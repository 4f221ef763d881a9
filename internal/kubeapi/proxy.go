package kubeapi

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
	corev1 "k8s.io/api/core/v1"
)

// APIHostVariable holds the API server's address in every container.
const APIHostVariable = "KUBERNETES_SERVICE_HOST"

// APIHostReference stands for that address in the value of another variable.
const APIHostReference = "$(" + APIHostVariable + ")"

// Variable is a container's environment variable, as far as its pod spec shows it.
type Variable struct {
	// Value has the references to earlier variables expanded. It may hold a password.
	Value string
	// Hidden is true if some of the value comes from elsewhere, such as a Secret.
	Hidden bool
}

// IsSet reports whether the variable has a value, shown or hidden.
func (v Variable) IsSet() bool { return v != Variable{} }

// ProxyEnv is what decides where a container's HTTPS connections go.
type ProxyEnv struct {
	HTTPS, NoProxy Variable
	// APIHost is APIHostReference, unless the pod spec sets the API server's address.
	APIHost Variable
}

var variableReference = regexp.MustCompile(`\$\([^()]+\)`)

// ProxyEnvOf reads a container's variables as the kubelet and the drivers do. Upper case wins over lower case.
func ProxyEnvOf(c corev1.Container) ProxyEnv {
	variables := map[string]Variable{APIHostVariable: {Value: APIHostReference}}

	for _, v := range c.Env {
		hidden := v.ValueFrom != nil
		value := variableReference.ReplaceAllStringFunc(v.Value, func(reference string) string {
			earlier, defined := variables[strings.Trim(reference, "$()")]
			if !defined {
				hidden = true // it may be one of the kubelet's own
				return reference
			}

			hidden = hidden || earlier.Hidden

			return earlier.Value
		})

		variables[v.Name] = Variable{Value: value, Hidden: hidden}
	}

	return ProxyEnv{
		HTTPS:   cmp.Or(variables["HTTPS_PROXY"], variables["https_proxy"]),
		NoProxy: cmp.Or(variables["NO_PROXY"], variables["no_proxy"]),
		APIHost: variables[APIHostVariable],
	}
}

// HasLogin reports whether the pod spec itself shows a login for the proxy.
func (p ProxyEnv) HasLogin() bool { return !p.HTTPS.Hidden && strings.Contains(p.HTTPS.Value, "@") }

// Exceptions returns the entries of NO_PROXY.
func (p ProxyEnv) Exceptions() []string {
	var entries []string
	for entry := range strings.SplitSeq(p.NoProxy.Value, ",") {
		entries = append(entries, strings.TrimSpace(entry))
	}

	return slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })
}

// Bypasses reports whether the visible entries of NO_PROXY keep a "host:port" off the proxy.
func (p ProxyEnv) Bypasses(address string) bool {
	rules := httpproxy.Config{HTTPSProxy: "http://proxy.invalid", NoProxy: p.NoProxy.Value}
	proxy, err := rules.ProxyFunc()(&url.URL{Scheme: "https", Host: address})

	return proxy == nil && err == nil
}

// Variables returns the fewest variables from which ProxyEnvOf reads the same again.
func (p ProxyEnv) Variables() []corev1.EnvVar {
	var all []corev1.EnvVar

	add := func(name string, v Variable) {
		variable := corev1.EnvVar{Name: name, Value: v.Value}
		if v.Hidden {
			variable.ValueFrom = &corev1.EnvVarSource{}
		}

		all = append(all, variable)
	}

	if p.HTTPS.IsSet() {
		add("HTTPS_PROXY", p.HTTPS)
	}

	if p.NoProxy.IsSet() {
		add("NO_PROXY", p.NoProxy)
	}

	// This comes last, so that a reference in NO_PROXY keeps its meaning.
	if p.APIHost != (Variable{Value: APIHostReference}) {
		add(APIHostVariable, p.APIHost)
	}

	return all
}

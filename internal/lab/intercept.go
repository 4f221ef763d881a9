package lab

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
)

// Interceptor lets a test see the reads of a server, and answer some in its place.
type Interceptor struct {
	decide atomic.Pointer[func(read string) int]
}

// Intercept has decide called before each read, from any goroutine, with a name that is the same in every run.
// It returns the HTTP status to fail the read with, or 0. A 429 asks to be retried at once. nil ends it.
func (i *Interceptor) Intercept(decide func(read string) int) { i.decide.Store(&decide) }

// answerInstead fails a read if the test has decided so, and reports whether it has.
func (i *Interceptor) answerInstead(w http.ResponseWriter, read string) bool {
	decide := i.decide.Load()
	if decide == nil || *decide == nil {
		return false
	}

	status := (*decide)(read)
	if status == 0 {
		return false
	}

	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "0")
	}

	http.Error(w, http.StatusText(status), status)

	return true
}

var (
	soapMethod = regexp.MustCompile(`Body[^>]*><(\w+)`)
	// A call's first type, UUID or name tells it from the other calls of its method.
	soapArgument = regexp.MustCompile(`<(?:type|uuid|dnsName|containerClusterIds|id)>([^<]*)<`)
)

// nameOfCall names a request to vCenter, as in "FindAllByDnsName worker-1".
func nameOfCall(r *http.Request) string {
	if !strings.Contains(r.Header.Get("Content-Type"), "xml") {
		return r.Method + " " + r.URL.RequestURI()
	}

	body, _ := io.ReadAll(r.Body) // The simulator gets what has arrived.
	r.Body = io.NopCloser(bytes.NewReader(body))

	var words []string
	for _, pattern := range []*regexp.Regexp{soapMethod, soapArgument} {
		if match := pattern.FindSubmatch(body); match != nil {
			words = append(words, string(match[1]))
		}
	}

	return strings.Join(words, " ")
}

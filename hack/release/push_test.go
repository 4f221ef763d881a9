package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	labregistry "github.com/vsphere-install/vsphere-install/internal/lab/registry"
)

func TestParseRegistry(t *testing.T) {
	for address, want := range map[string]string{
		"registry.example.com":               "registry.example.com/vsphere-install",
		"oci://registry.example.com/a/b/":    "registry.example.com/a/b/vsphere-install",
		"https://registry.example.com:444/a": "registry.example.com:444/a/vsphere-install",
		"http://localhost/a":                 "localhost/a/vsphere-install",
		"team/tools":                         "",
		"registry.example.com/Team":          "",
		"registry.example.com/team:1.2.3":    "",
		"registry.example.com/a//b":          "",
		"ftp://registry.example.com":         "",
		"me:hunter2@registry.example.com":    "",
	} {
		target, err := parseRegistry(address)

		switch {
		case err != nil && (want != "" || strings.Contains(err.Error(), "hunter2")):
			t.Errorf("%s: %v", address, err)
		case err != nil:
		case target.repository(programName).Reference.String() != want:
			t.Errorf("%s leads to %q, want %q", address, target.repository(programName).Reference, want)
		case target.plainHTTP != strings.HasPrefix(address, "http://"):
			t.Errorf("%s has plainHTTP %t", address, target.plainHTTP)
		}
	}
}

// gate stands before a real registry. It counts the writes, and denies the requests that a rule picks.
type gate struct {
	url    string
	writes atomic.Int32
	denies atomic.Value
}

func (p project) startGate() *gate {
	p.Helper()

	g := &gate{}
	g.deny("nothing")

	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: labregistry.StartPlain(p)})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Method+" "+r.URL.Path, g.denies.Load().(string)) {
			w.WriteHeader(http.StatusForbidden)
			return
		}

		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			g.writes.Add(1)
		}

		proxy.ServeHTTP(w, r)
	}))
	p.Cleanup(server.Close)
	g.url = server.URL

	return g
}

// deny takes the start of a method and a path.
func (g *gate) deny(request string) { g.denies.Store(request) }

func (p project) requireNoWrites(g *gate) {
	p.Helper()

	writes := g.writes.Swap(0)
	if writes > 0 {
		p.Errorf("it made %d writes", writes)
	}
}

func TestAnUnusableRegistryIsRefusedBeforeTheBuild(t *testing.T) {
	p := newProject(t).withTools()
	g := p.startGate()

	p.refuses(releasing("127.0.0.1:1/team"), "cannot use the registry 127.0.0.1:1/team")
	p.refuses(releasing(strings.TrimPrefix(g.url, "http://")), "has no TLS", "REGISTRY="+g.url)

	g.deny("GET /v2/")
	p.refuses(releasing(g.url), "helm registry login 127.0.0.1:")
}

func TestUncommittedFilesAreNotPushed(t *testing.T) {
	for _, file := range []string{"go.mod", "charts/vsphere-csi/new.yaml", "charts/vsphere-csi/ignored.yaml"} {
		p := newProject(t)
		p.write(".git/info/exclude", "ignored.yaml\nChart.lock\n")
		p.write("charts/vsphere-csi/Chart.lock", "")
		p.must(refuseUncommitted(t.Context()))

		p.write(file, "module example.com/other\n")
		p.refuses(releasing("127.0.0.1:1/team"), "not committed", file, "ALLOW_DIRTY=true")
	}
}

func TestAPushIsFinishedButNeverOverwritten(t *testing.T) {
	p := newProject(t).withTools()
	g := p.startGate()
	o := releasing(g.url + "/team")

	// A version that cannot be looked up may exist.
	g.deny("GET /v2/team/vsphere-csi/manifests/")
	p.fails(o, "wants a login")
	p.requireNoWrites(g)

	sums := p.read("dist/" + checksumsFile)

	g.deny("PUT /v2/team/vsphere-csi/manifests/")
	p.fails(o, "helm push", "403")

	g.deny("nothing")
	p.must(os.RemoveAll("dist"))
	p.succeeds(o, "vsphere-install:1.2.3 is there already", "vsphere-cpi:1.2.3 is there already",
		"Pushed "+strings.TrimPrefix(g.url, "http://")+"/team/vsphere-csi:1.2.3")

	if again := p.read("dist/" + checksumsFile); again != sums {
		t.Errorf("one commit gave\n%s\nand then\n%s", sums, again)
	}

	g.writes.Store(0)

	// Git does not know this file, so the image stays the same.
	o.allowDirty = true

	p.write(".git/info/exclude", "values.yaml\n")
	p.write("charts/vsphere-csi/values.yaml", "new: true\n")
	p.fails(o, "team/vsphere-csi:1.2.3 exists with other content")

	o.version = "1.2.3+other"
	p.fails(o, "team/vsphere-install:1.2.3 exists with other content")
	p.requireNoWrites(g)
}

package driver

import "testing"

func TestContactIn(t *testing.T) {
	const (
		failed   = `E1225 10:00:00 1 connectionmanager.go:147] Cannot connect to vCenter with err: i/o timeout`
		found    = `I1225 10:00:00 1 search.go:208] Found node a as vm=VirtualMachine:vm-1 in vc=vc and datacenter=dc`
		notFound = `I1225 10:00:00 1 search.go:184] Did not find node a in vc=vc and datacenter=dc`
		harmless = `E1225 10:00:00 1 connection.go:65] Failed to create govmomi client. err: Cannot complete login`
	)
	for name, c := range map[string]struct {
		log  []string
		want Contact
		line string
	}{
		"an empty log":                 {nil, ContactUnseen, ""},
		"the failed login of a start":  {[]string{harmless}, ContactUnseen, ""},
		"a node that was found":        {[]string{harmless, found}, ContactMade, ""},
		"vCenter answered without one": {[]string{notFound}, ContactMade, ""},
		"a failure after a success":    {[]string{found, failed, harmless}, ContactFailed, failed},
		"a recovery":                   {[]string{failed, found}, ContactMade, ""},
	} {
		if got, line := ContactIn(c.log); got != c.want || line != c.line {
			t.Errorf("%s: got %d and %q, want %d and %q", name, got, line, c.want, c.line)
		}
	}
}

package evidence

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

func sampleFile(t *testing.T) (*Evidence, string) {
	t.Helper()

	e := &Evidence{
		Time:    time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC),
		File:    Saw[*File](nil),
		Cluster: Cluster{Context: "prod-é", API: Saw(API{Version: "v1.34.1"})},
		Drivers: []*Driver{{Name: driver.CPI, Settings: Missed[Settings](NoVCenter())}},
	}

	data, err := e.Encode("1.2.3")
	if err != nil {
		t.Fatal(err)
	}

	return e, string(data)
}

func TestAFileOpensAsPeopleSaveIt(t *testing.T) {
	want, text := sampleFile(t)

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}

	for name, saved := range map[string]string{
		"as written":                  text,
		"with CRLF and a mark":        "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"through PowerShell":          utf16,
		"with a later release's part": strings.Replace(text, `"time"`, `"more": {"seen": true}, "time"`, 1),
	} {
		got, err := Decode("e.json", []byte(saved))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestABadFileGetsAClearError(t *testing.T) {
	_, text := sampleFile(t)
	with := func(old, changed string) string { return strings.Replace(text, old, changed, 1) }

	for name, c := range map[string]struct{ text, want string }{
		"empty":               {"\n", "e.json is empty"},
		"newer":               {with(`"formatVersion": 1`, `"formatVersion": 2`), "from a newer release; upgrade"},
		"newer, and reshaped": {`{"kind": "` + fileKind + `", "formatVersion": 2, "evidence": []}`, "newer release"},
		"a report":            {`{"checks": []}`, "e.json is not saved evidence"},
		"facts":               {`{"formatVersion": 1}`, "e.json is not saved evidence"},
		"vsphere.yaml":        {"clusterID: prod\n", "e.json is not saved evidence"},
		"edited":              {with(`"time":`, `"time"`), "e.json is damaged"},
		"of another type":     {with(`"seen": true`, `"seen": "yes"`), "e.json is damaged"},
		"twice":               {text + text, "e.json is damaged"},
		"without a driver":    {with(`"drivers": [`, `"drivers": [null,`), "e.json is damaged"},
	} {
		_, err := Decode("e.json", []byte(c.text))
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
}

func TestAFileThatIsCutAnywhereIsCalledTruncated(t *testing.T) {
	_, text := sampleFile(t)

	for length := 1; length < len(strings.TrimSpace(text)); length++ {
		_, err := Decode("e.json", []byte(text[:length]))
		if !strings.Contains(fmt.Sprint(err), "e.json is truncated") {
			t.Fatalf("after %d bytes: %v", length, err)
		}
	}
}

func TestAPartIsSeenOnlyIfSomebodyHasLooked(t *testing.T) {
	failure := problem.New("it is down").WithFix("try again")

	for name, c := range map[string]struct {
		part Part[int]
		want GapKind
	}{
		"the zero value":        {Part[int]{}, NotCollected},
		"a zero that was seen":  {Saw(0), ""},
		"a read that succeeded": {Read(1, nil), ""},
		"a read that failed":    {Read(1, failure), ReadFailed},
		"derived from a gap":    {Map(Read("", failure), func(string) int { return 1 }), ReadFailed},
	} {
		gap := ptr.Deref(c.part.Gap(), Gap{})
		keepsValue := !c.part.Seen && c.part.Value != 0

		if gap.Kind != c.want || keepsValue {
			t.Errorf("%s: got %+v and %+v", name, c.part, gap)
		}

		if c.want == ReadFailed && gap != (Gap{Kind: ReadFailed, Cause: failure.Cause, Fix: failure.Fix}) {
			t.Errorf("%s: the cause and the fix are not kept apart: %+v", name, gap)
		}
	}
}

// format1.json was written in the lab. Never edit it: users have such files attached to their tickets.
func TestFormat1OpensWhole(t *testing.T) {
	written, err := os.ReadFile("testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}

	e, err := Decode("format1.json", written)
	if err != nil {
		t.Fatal(err)
	}

	again, err := e.Encode("lab")
	if err != nil {
		t.Fatal(err)
	}

	// Later releases may write more, but each line must still be there, and in its order.
	rest := strings.Split(strings.ReplaceAll(string(again), ",\n", "\n"), "\n")

	for line := range strings.SplitSeq(strings.ReplaceAll(string(written), ",\n", "\n"), "\n") {
		i := slices.Index(rest, line)
		if i < 0 {
			t.Fatalf("this is lost: %s", line)
		}

		rest = rest[i+1:]
	}
}

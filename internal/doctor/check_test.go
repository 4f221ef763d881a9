package doctor

import (
	"strings"
	"testing"
)

func TestAnUnknownCheckIsRefused(t *testing.T) {
	if err := ValidateIDs(IDs()); err != nil {
		t.Error(err)
	}

	for id, want := range map[string]string{"logn": `did you mean "login"?`, "everything else": "the checks are"} {
		if err := ValidateIDs([]string{LoginCheck, id}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", id, err, want)
		}
	}
}

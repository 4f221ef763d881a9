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

// The texts are joined from several literals and constants, where a part is easily left in twice.
func TestNoFixRepeatsItself(t *testing.T) {
	const phraseLength = 5

	for _, check := range Checks() {
		advice := check.Fix.Advice
		words := strings.Fields(advice)

		for i := range len(words) - phraseLength + 1 {
			phrase := strings.Join(words[i:i+phraseLength], " ")
			if strings.Count(advice, phrase) > 1 {
				t.Errorf("%s says %q twice: %s", check.ID, phrase, advice)

				break
			}
		}
	}
}

package verify

import (
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestPatience(t *testing.T) {
	// Each letter is one look, 30 s after the last: slow, or a definite refusal. The timeout is five minutes.
	for looks, wantOverAt := range map[string]int{
		"sssssssssss": 10,
		"sdddddddddd": 3,
		"ddsddsddsdd": 10,
	} {
		start := time.Now()
		p := patience{timeout: 5 * time.Minute, deadline: start.Add(5 * time.Minute)}

		overAt := -1

		for i, look := range looks {
			if overAt < 0 && p.isOver(&unmet{isDefinite: look == 'd'}, start.Add(time.Duration(i)*30*time.Second)) {
				overAt = i
			}
		}

		if overAt != wantOverAt {
			t.Errorf("%s is over at look %d, want %d", looks, overAt, wantOverAt)
		}
	}
}

func TestTheDriversOwnErrorIsQuoted(t *testing.T) {
	var (
		refusal  = corev1.Event{Reason: "A", Message: "rpc error: code = Internal desc = no", Count: 1}
		repeated = corev1.Event{Reason: "A", Message: refusal.Message, Count: 3}
		slow     = corev1.Event{Reason: "B", Message: "rpc error: code = DeadlineExceeded desc = later", Count: 9}
		generic  = corev1.Event{Reason: "C", Message: "timed out waiting for the condition", Count: 9}
	)

	for name, c := range map[string]struct {
		warnings   []corev1.Event
		quoted     string
		isDefinite bool
	}{
		"none":                       {nil, "", false},
		"one refusal":                {[]corev1.Event{refusal}, "A: " + refusal.Message, false},
		"a repeated one":             {[]corev1.Event{repeated, generic}, "A: " + refusal.Message, true},
		"three with different texts": {[]corev1.Event{refusal, refusal, refusal}, "A: " + refusal.Message, true},
		"a driver that is at work":   {[]corev1.Event{generic, slow}, "B: " + slow.Message, false},
	} {
		if got := explainedBy(failure("x"), c.warnings); got.quoted != c.quoted || got.isDefinite != c.isDefinite {
			t.Errorf("%s: it quotes %q, and is definite: %t", name, got.quoted, got.isDefinite)
		}
	}
}

func TestARunIsOverOnlyIfItSaysSoOrStaysSilent(t *testing.T) {
	lease := func(version, holder string) *coordinationv1.Lease {
		return &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{ResourceVersion: version},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: &holder, LeaseDurationSeconds: new(int32(30))},
		}
	}

	for name, c := range map[string]struct {
		first, now *coordinationv1.Lease
		watched    time.Duration
		want       life
	}{
		"just seen":                {lease("1", "x"), lease("1", "x"), 29 * time.Second, uncertain},
		"silent":                   {lease("1", "x"), lease("1", "x"), 30 * time.Second, over},
		"renewed":                  {lease("1", "x"), lease("2", "x"), time.Hour, alive},
		"given back":               {lease("1", "x"), lease("2", ""), 0, over},
		"about to make its Lease":  {nil, nil, time.Second, uncertain},
		"has made its Lease":       {nil, lease("1", "x"), time.Hour, alive},
		"killed before it had one": {nil, nil, time.Minute, over},
	} {
		if got := lifeOf(c.first, c.now, c.watched); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestADiskIsBeingMadeUntilTheDriverSaysNo(t *testing.T) {
	var (
		waiting = corev1.Event{Reason: "ExternalProvisioning"}
		begun   = corev1.Event{Reason: "Provisioning"}
		timeout = corev1.Event{Reason: "ProvisioningFailed", Message: "rpc error: code = DeadlineExceeded"}
		refusal = corev1.Event{Reason: "ProvisioningFailed", Message: "rpc error: code = Internal"}
	)

	for name, c := range map[string]struct {
		events []corev1.Event
		want   bool
	}{
		"no provisioner":          {[]corev1.Event{waiting}, false},
		"no answer yet":           {[]corev1.Event{waiting, begun}, true},
		"a timeout":               {[]corev1.Event{refusal, begun, timeout}, true},
		"a refusal, and a repeat": {[]corev1.Event{timeout, refusal, begun}, false},
	} {
		if got := isProvisioning(c.events); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

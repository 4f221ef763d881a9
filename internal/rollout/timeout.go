package rollout

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

const (
	// mostReasons is how many reasons a TimeoutError spells out.
	mostReasons = 8
	// mostPodEvents is for how many stuck pods it quotes an event.
	mostPodEvents = 2
	// reasonsBeforeEvents is how many of the unmet expectations come before the events.
	reasonsBeforeEvents = 3
)

// TimeoutError says what was still stuck.
type TimeoutError struct {
	After   time.Duration
	Reasons []string
}

func (e *TimeoutError) Error() string {
	shown, hidden := splitAt(e.Reasons, mostReasons)
	if len(hidden) > 0 {
		shown = append(slices.Clone(shown), fmt.Sprintf("and %d more", len(hidden)))
	}

	return fmt.Sprintf("no progress for %s:\n  %s", e.After, strings.Join(shown, "\n  "))
}

// timeoutReasons returns what was waited for, with the last warning about the first stuck pods and each workload. A
// missing Secret or a refused pod shows nowhere else.
func timeoutReasons(ctx context.Context, c *kube.Client, status *Status, workloads []*driver.Workload) []string {
	if len(status.Waiting) == 0 {
		return []string{"containers keep restarting"}
	}

	var events []string

	pods, _ := splitAt(status.stuckPods, mostPodEvents)
	for _, pod := range pods {
		events = appendLastWarning(ctx, c, events, pod)
	}

	for _, w := range workloads {
		events = appendLastWarning(ctx, c, events, w)
	}

	// Pods come first: the outcomes that follow them are their consequences.
	first, rest := splitAt(status.Waiting, reasonsBeforeEvents)

	return slices.Concat(first, events, rest)
}

func appendLastWarning(ctx context.Context, c *kube.Client, reasons []string, about metav1.Object) []string {
	namespace, name := about.GetNamespace(), about.GetName()

	// Without events, the reasons are merely shorter.
	events, _ := c.Events(ctx, namespace, "type=Warning,involvedObject.name="+name)
	if len(events) == 0 {
		return reasons
	}

	last := events[len(events)-1]

	return append(reasons, fmt.Sprintf("%s/%s: %s: %s", namespace, name, last.Reason, c.Filter.Line(last.Message)))
}

// splitAt returns up to count items from the start of a list, and the rest.
func splitAt[T any](list []T, count int) (first, rest []T) {
	count = min(count, len(list))

	return list[:count], list[count:]
}

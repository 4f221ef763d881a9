// Package rollout tells whether a driver works, by its outcomes: pods that stay up, nodes that have their providerIDs,
// and the driver's entry in each CSINode. Helm's own wait passes a DaemonSet that has no ready pod.
//
// An observation turns one workload into expectations, each of which is met or not. A Baseline, taken before a run,
// says which of the unmet ones are the run's doing, and sums them up in a Status. A tracker follows those over time,
// and gives Wait its verdict.
package rollout

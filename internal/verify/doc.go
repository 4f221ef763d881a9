// Package verify proves that storage works, with real volumes in a namespace of its own.
//
// NewPlan decides what a site can be asked to do, and is pure. Run carries that out, and Cleanup removes what other
// runs have left. A test pod is a shell script in the node plugin's own image. It answers through its termination
// message, so the API server need not reach the kubelets.
//
// Volumes come from a copy of each StorageClass, and snapshots from a copy of a VolumeSnapshotClass. A PVC of the
// original could be bound to a free PV that holds someone's data. The copies also delete what they have made, whatever
// the originals retain, so not even a killed run leaks a disk.
package verify

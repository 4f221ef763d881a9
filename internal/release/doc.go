// Package release is the one write path: install, upgrade, rollback and adoption all make a Run and execute it.
//
// Prepare compares a Request with the cluster, and refuses what would do harm. It writes nothing. Run.Execute then
// writes, under the lock that Locked holds. PrepareRemoval and Removal.Execute do the same for an uninstall.
//
// Each refusal is a function of plain data, whose name starts with "refuse". The methods of Run whose names start with
// "check" read that data from the cluster.
//
// The package keeps ordinary Helm release records, through Helm's storage package, but writes the objects itself.
// Helm's own actions merge lists into what is there, fail halfway on immutable fields, refuse to go on after a kill,
// and undo a failed adoption by deleting what was there before.
package release

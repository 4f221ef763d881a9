package lab

import (
	"os"
	"syscall"
)

// endsWithParent leaves no process behind when a test is killed.
func endsWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}

// asUser is endsWithParent for a pod's process. Only root can give that the pod's user.
func asUser(uid int64) *syscall.SysProcAttr {
	attributes := endsWithParent()
	if os.Geteuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)} //nolint:gosec // An ID fits.
	}

	return attributes
}

//go:build !linux

package lab

import "syscall"

func endsWithParent() *syscall.SysProcAttr { return nil }

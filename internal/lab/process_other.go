//go:build !linux

package lab

import "syscall"

func endsWithParent() *syscall.SysProcAttr { return nil }

func asUser(int64) *syscall.SysProcAttr { return nil }

package programs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// programPath is where a container has its program.
const programPath = "/program"

// execute runs a container's program until it exits, and returns its exit code. When the context ends, the program
// gets SIGTERM and the pod's grace period.
func (p *pod) execute(ctx context.Context, container corev1.Container, log io.Writer) (int, error) {
	env, err := environmentOf(p.Pod, container, p.runtime.apiPort)
	if err != nil {
		return 0, err
	}

	root := filepath.Join(p.dir, "roots", container.Name)
	uid, gid := userOf(p.Pod, container)

	command := exec.CommandContext(ctx, programPath, argumentsOf(container, env)...)
	command.Env = env.list()
	command.Dir = "/"
	command.Stdout = log
	command.Stderr = log
	command.SysProcAttr = &syscall.SysProcAttr{
		Chroot:     root,
		Cloneflags: syscall.CLONE_NEWPID, // A program that runs as root can then signal no other.
		Credential: &syscall.Credential{Uid: uid, Gid: gid},
		Pdeathsig:  syscall.SIGKILL,
	}

	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = time.Duration(*p.Spec.TerminationGracePeriodSeconds) * time.Second

	// The program inherits the thread's namespaces, and the mounts end with the thread.
	err = onOwnThread(func() error {
		if err := p.isolate(); err != nil {
			return fmt.Errorf("making namespaces: %w", err)
		}

		if err := p.furnish(root, container); err != nil {
			return fmt.Errorf("mounting: %w", err)
		}

		return command.Run()
	})

	if command.ProcessState == nil {
		return 0, err
	}

	return command.ProcessState.ExitCode(), nil
}

// argumentsOf returns a container's command line without its first word, for which programPath stands.
func argumentsOf(container corev1.Container, env environment) []string {
	words := container.Args
	if len(container.Command) > 0 {
		words = slices.Concat(container.Command[1:], container.Args)
	}

	var args []string
	for _, word := range words {
		args = append(args, env.expand(word))
	}

	return args
}

// isolate gives the calling thread the pod's network and host name, and mounts of its own.
func (p *pod) isolate() error {
	if err := p.network.join(); err != nil {
		return err
	}

	if err := unix.Unshare(unix.CLONE_NEWNS | unix.CLONE_NEWUTS); err != nil {
		return err
	}

	return errors.Join(
		unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""),
		unix.Sethostname([]byte(hostname(p.Pod))),
	)
}

// furnish puts the program, the node's serial number and the container's volumes into its root.
func (p *pod) furnish(root string, container corev1.Container) error {
	dmi := filepath.Join(root, "sys/class/dmi/id")
	err := errors.Join(
		os.MkdirAll(dmi, 0o755),
		os.WriteFile(filepath.Join(dmi, "product_serial"), []byte(serialNumber(lab.UUID(p.Spec.NodeName))), 0o644),
		os.WriteFile(root+programPath, nil, 0o644),
		unix.Mount(p.runtime.program(container.Image), root+programPath, "", unix.MS_BIND, ""),
	)

	for _, mount := range container.VolumeMounts {
		i := slices.IndexFunc(p.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name })
		target := filepath.Join(root, filepath.Clean("/"+mount.MountPath))
		err = errors.Join(err,
			os.MkdirAll(target, 0o755),
			unix.Mount(p.volumeDir(p.Spec.Volumes[i]), target, "", unix.MS_BIND, ""),
		)

		if mount.ReadOnly {
			err = errors.Join(err, unix.Mount("", target, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, ""))
		}
	}

	return err
}

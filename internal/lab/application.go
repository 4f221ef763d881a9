package lab

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// applications runs the pods that end, such as those of "verify". Their commands really run, as processes of this
// machine. Directories stand in for their volumes, and each mention of a mount's path is replaced by its directory's.
type applications struct {
	kubelet *Kubelet
	vcenter *VCenter
	dir     string
	running map[types.UID]*application
}

// application is the one container of such a pod.
type application struct {
	dir string
	// failedMounts counts the attempts, of which the last was at lastAttempt.
	failedMounts int32
	lastAttempt  time.Time

	// These are set once it has started.
	kill func()
	done chan struct{}
	// exit is set when done is closed.
	exit *corev1.ContainerStateTerminated
}

func isApplication(pod *corev1.Pod) bool { return pod.Spec.RestartPolicy == corev1.RestartPolicyNever }

func (a *application) hasEnded() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

// Run is as in Runtime.
func (all *applications) Run(ctx context.Context, pod *corev1.Pod) corev1.PodStatus {
	a := all.running[pod.UID]
	if a == nil {
		a = &application{dir: filepath.Join(all.dir, string(pod.UID))}
		all.running[pod.UID] = a
	}

	container := pod.Spec.Containers[0]
	status := corev1.ContainerStatus{Name: container.Name, Image: container.Image}
	phase := corev1.PodPending

	switch {
	case a.hasEnded():
		status.State.Terminated, phase = a.exit, corev1.PodSucceeded
		if a.exit.ExitCode != 0 {
			phase = corev1.PodFailed
		}
	case a.done != nil:
		all.expandFilesystems(ctx, pod)
		status.State.Running, phase = &corev1.ContainerStateRunning{StartedAt: pod.CreationTimestamp}, corev1.PodRunning
	default:
		status.State.Waiting = all.start(ctx, pod, a)
	}

	return corev1.PodStatus{
		Phase:             phase,
		QOSClass:          pod.Status.QOSClass,
		ContainerStatuses: []corev1.ContainerStatus{status},
	}
}

// start runs the command once the volumes are mounted, and says what the container waits for until the next round.
func (all *applications) start(ctx context.Context, pod *corev1.Pod, a *application) *corev1.ContainerStateWaiting {
	container := pod.Spec.Containers[0]

	paths, mounted := all.mountAll(ctx, pod, a)
	if !mounted {
		return &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
	}

	if strings.Contains(container.Image, MissingImage) {
		return &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: "Back-off pulling " + container.Image}
	}

	// The process must outlive this round.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))

	command, err := all.command(ctx, pod, a.dir, paths)
	if err != nil {
		cancel()
		return &corev1.ContainerStateWaiting{Reason: "CreateContainerError", Message: err.Error()}
	}

	a.kill, a.done = cancel, make(chan struct{})

	go func() {
		a.exit = runToEnd(command, paths[container.TerminationMessagePath])
		close(a.done)
		all.kubelet.poke()
	}()

	all.kubelet.poke()

	return &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
}

// command prepares a container's process. paths has the place on this machine of each of its mounts.
func (all *applications) command(
	ctx context.Context, pod *corev1.Pod, home string, paths map[string]string,
) (*exec.Cmd, error) {
	container := pod.Spec.Containers[0]

	local := func(word string) string {
		for inside, outside := range paths {
			if word == inside || strings.HasPrefix(word, inside+"/") {
				return outside + word[len(inside):]
			}
		}

		return word
	}

	bin, err := all.furnishImage(home)
	if err != nil {
		return nil, err
	}

	command := exec.CommandContext(ctx, filepath.Join(bin, container.Command[0]))
	for _, word := range slices.Concat(container.Command[1:], container.Args) {
		command.Args = append(command.Args, local(word))
	}

	command.Dir = cmp.Or(local(container.WorkingDir), home)
	command.Env = []string{"PATH=" + bin, "HOME=" + home}
	command.SysProcAttr = asUser(*cmp.Or(pod.Spec.SecurityContext.RunAsUser, new(int64)))
	command.WaitDelay = 10 * time.Millisecond // A child may outlive a shell that is killed.

	for _, variable := range container.Env {
		value, err := all.valueOf(pod, variable)
		if err != nil {
			return nil, err
		}

		command.Env = append(command.Env, variable.Name+"="+local(value))
	}

	return command, nil
}

func (all *applications) valueOf(pod *corev1.Pod, variable corev1.EnvVar) (string, error) {
	if variable.ValueFrom == nil {
		return variable.Value, nil
	}

	ref := variable.ValueFrom.SecretKeyRef
	if ref == nil {
		return "", errors.New("the lab takes a variable only from a Secret")
	}

	source := corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: ref.Name}}
	files, err := VolumeFiles(all.kubelet.cached, pod.Namespace, source)

	return string(files[ref.Key]), err
}

func runToEnd(command *exec.Cmd, messageFile string) *corev1.ContainerStateTerminated {
	const notStarted = 128

	var log bytes.Buffer
	command.Stdout, command.Stderr = &log, &log

	err := command.Run()
	if command.ProcessState == nil {
		return &corev1.ContainerStateTerminated{ExitCode: notStarted, Reason: "StartError", Message: err.Error()}
	}

	message, _ := os.ReadFile(messageFile) // The command may have written none.
	if len(message) == 0 && err != nil {
		message = log.Bytes()
	}

	code := int32(command.ProcessState.ExitCode()) //nolint:gosec // An exit code fits.

	return &corev1.ContainerStateTerminated{ExitCode: code, Message: string(message[max(len(message)-4096, 0):])}
}

// Stop is as in Runtime.
func (all *applications) Stop(_ context.Context, pod *corev1.Pod) bool {
	a := all.running[pod.UID]
	if a == nil || a.done == nil {
		return true
	}

	a.kill()

	return a.hasEnded()
}

// close ends the processes, and deletes the data.
func (all *applications) close() {
	defer os.RemoveAll(all.dir)

	for _, a := range all.running {
		if a.done != nil {
			a.kill()
			<-a.done
		}
	}
}

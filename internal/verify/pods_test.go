package verify

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func testSandbox() *sandbox { return &sandbox{territory: &territory{}, plan: &Plan{}} }

// runHere runs a test pod's command on this machine. local replaces parts of its arguments.
func runHere(t *testing.T, pod *corev1.Pod, dir string, env []string, local ...string) result {
	t.Helper()

	if testing.Short() {
		t.Skip("the scripts need coreutils and curl")
	}

	container, messageFile := pod.Spec.Containers[0], filepath.Join(t.TempDir(), "message")

	command := exec.CommandContext(t.Context(), container.Command[0], container.Command[1:]...)
	for _, arg := range container.Args {
		command.Args = append(command.Args, strings.NewReplacer(local...).Replace(arg))
	}

	command.Dir = dir
	command.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "RESULT=" + messageFile}, env...)

	log, err := command.CombinedOutput()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return result{exitCode: int32(exit.ExitCode()), text: string(log)} //nolint:gosec // An exit code fits.
	}

	message, err := os.ReadFile(messageFile)
	if err != nil {
		t.Fatal(err)
	}

	return result{text: string(message)}
}

// The lab has a stand-in for stat, so the real one is tried here.
func TestTheVolumeScriptOnARealFilesystem(t *testing.T) {
	dir := t.TempDir()
	do := func(args ...string) (contents, error) {
		return contentsOf(runHere(t, testSandbox().newPod("test", volumeScript, args...), dir, nil))
	}

	if _, err := do("read"); err == nil {
		t.Error("it has read data from an empty volume")
	}

	written, err := do("write")
	if err != nil || len(written.checksum) != 64 || written.kibibytes < 4096 {
		t.Fatalf("it has written %+v, with %v", written, err)
	}

	for _, args := range [][]string{{"read"}, {"await-growth", "1"}, {"reply"}, {"await-reply"}} {
		if found, err := do(args...); err != nil || found.checksum != written.checksum {
			t.Errorf("%s has found %+v, with %v", args, found, err)
		}
	}

	if again, _ := do("write"); again.checksum == written.checksum {
		t.Error("the data is not random")
	}
}

func TestTheKubeletExpandsNothingInAScript(t *testing.T) {
	// It replaces $$, and $(NAME) for each variable that the container has.
	expanded := regexp.MustCompile(`\$\$|\$\(([A-Z_0-9]+|\w+_proxy)\)`)

	if found := expanded.FindString(volumeScript + vcenterScript); found != "" {
		t.Errorf("a script has %q", found)
	}
}

func TestAPodThatCouldNotRunIsNoFaultOfStorage(t *testing.T) {
	ended := func(code int32) corev1.PodStatus {
		state := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code}}

		return corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{State: state}}}
	}

	for name, c := range map[string]struct {
		status corev1.PodStatus
		want   Status
	}{
		"an I/O error":        {ended(1), Fail},
		"no result":           {ended(0), Unknown},
		"no such command":     {ended(127), Unknown},
		"no shell":            {ended(128), Unknown},
		"out of memory":       {ended(137), Unknown},
		"refused by its node": {corev1.PodStatus{Reason: "OutOfpods"}, Unknown},
	} {
		ended, err := resultOf(&corev1.Pod{Status: c.status})
		if err == nil {
			_, err = contentsOf(ended)
		}

		if got, _ := errors.AsType[*outcome](err); got == nil || got.status != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// demo runs the whole job on vSphere 6.7U3 and on 7.0, and shows how the manifests differ. It ends on 8.0U3, where
// "verify" can do every step.
func demo(ctx context.Context, program string) error {
	program, err := filepath.Abs(program)
	if err != nil {
		return err
	}

	dir, err := os.MkdirTemp("", "vsphere-install-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	cluster, err := lab.StartCluster(ctx, lab.Options{Minor: "1.34", Volumes: true})
	if err != nil {
		fmt.Printf("No control plane could be had, so this demo only detects and renders:\n  %v\n", err)
	} else {
		defer cluster.Close()
	}

	fmt.Println("vCenter is simulated, and no container runs: a small loop stands in for the kubelets,")
	fmt.Println("and a directory for each disk.")

	s := &stage{program: program, dir: dir, cluster: cluster}

	var summaries []string
	for _, version := range []string{"6.7U3", "7.0"} {
		fmt.Printf("\n=== vSphere %s ===\n", version)

		manifests, err := s.play(ctx, version)
		if err != nil {
			return err
		}

		summaries = append(summaries, summarize(manifests))
	}

	fmt.Println("\n=== The difference, in images and StorageClasses ===")
	fmt.Print(udiff.Unified("vSphere 6.7U3", "vSphere 7.0", summaries[0], summaries[1]))

	if cluster == nil {
		return nil
	}

	fmt.Println("\n=== vSphere 8.0U3, with snapshots ===")

	return s.playWithSnapshots(ctx)
}

// stage is where the demo runs the program.
type stage struct {
	program, dir string
	// cluster is nil if there is none.
	cluster *lab.Cluster
}

// play shows the job on one vSphere version, and returns the manifests for it.
func (s *stage) play(ctx context.Context, version string) (string, error) {
	vcenter, err := lab.StartVCenter(version)
	if err != nil {
		return "", err
	}
	defer vcenter.Close()

	if err := s.prepare(ctx, vcenter); err != nil {
		return "", err
	}

	shown := []string{"install -n vsphere --settle 1s", "doctor", "verify"}

	render := "render"
	if s.cluster == nil {
		shown = []string{"detect --kube-version 1.34"}
		render = "render -n vsphere --kube-version 1.34"
	}

	for _, line := range shown {
		if err := s.show(ctx, line); err != nil {
			return "", err
		}
	}

	manifests, err := s.command(ctx, render).Output()
	if err != nil {
		return "", fmt.Errorf("vsphere-install %s: %w", render, err)
	}

	return string(manifests), nil
}

func (s *stage) playWithSnapshots(ctx context.Context) error {
	vcenter, err := lab.StartVCenter("8.0U3")
	if err != nil {
		return err
	}
	defer vcenter.Close()

	if err := s.prepare(ctx, vcenter); err != nil {
		return err
	}

	if err := s.show(ctx, "install --settle 1s --set csi.snapshots.enabled=true"); err != nil {
		return err
	}

	return s.show(ctx, "verify")
}

// prepare writes the vsphere.yaml for a vCenter, and gives the cluster fresh nodes that have their VMs there.
func (s *stage) prepare(ctx context.Context, vcenter *lab.VCenter) error {
	if err := os.WriteFile(filepath.Join(s.dir, "vsphere.yaml"), []byte(vcenter.Config()), 0o600); err != nil {
		return err
	}

	if s.cluster == nil {
		return nil
	}

	if err := s.cluster.Reset(ctx); err != nil {
		return err
	}

	return s.cluster.Populate(ctx, vcenter, "kubeadm", 1, 2)
}

// show prints a command line, and runs it.
func (s *stage) show(ctx context.Context, line string) error {
	fmt.Printf("\n$ vsphere-install %s\n", line)

	command := s.command(ctx, line)
	command.Stdout = os.Stdout

	command.Stderr = os.Stdout
	if err := command.Run(); err != nil {
		return fmt.Errorf("vsphere-install %s: %w", line, err)
	}

	return nil
}

// command prepares a command line. It inherits no environment, so the user's own kubeconfig is out of reach.
func (s *stage) command(ctx context.Context, line string) *exec.Cmd {
	command := exec.CommandContext(ctx, s.program, strings.Fields(line)...)
	command.Dir = s.dir

	command.Env = []string{"HOME=" + s.dir, "VSPHERE_PASSWORD=" + lab.Password}
	if s.cluster != nil {
		command.Env = append(command.Env, "KUBECONFIG="+s.cluster.Kubeconfig)
	}

	return command
}

// summarize keeps the lines that name an image or allow expansion.
func summarize(manifests string) string {
	var b strings.Builder
	for line := range strings.Lines(manifests) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "image: ") || strings.HasPrefix(line, "allowVolumeExpansion: ") {
			b.WriteString(line + "\n")
		}
	}

	return b.String()
}

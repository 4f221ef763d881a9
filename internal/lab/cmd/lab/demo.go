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

// demo runs the whole job on vSphere 6.7U3 and on 7.0, and shows how the manifests differ.
func demo(ctx context.Context, program string) error {
	dir, err := os.MkdirTemp("", "vsphere-install-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if program, err = filepath.Abs(program); err != nil {
		return err
	}
	cluster, err := lab.StartCluster(ctx, lab.Options{Minor: "1.34"})
	if err != nil {
		fmt.Printf("No control plane could be had, so this demo only detects and renders:\n  %v\n", err)
	} else {
		defer cluster.Close()
	}
	fmt.Println("vCenter is simulated, and no container runs: a small loop stands in for the kubelets.")

	var summaries []string
	for _, release := range []string{"6.7U3", "7.0"} {
		fmt.Printf("\n=== vSphere %s ===\n", release)
		manifests, err := (&stage{program, dir, cluster}).play(ctx, release)
		if err != nil {
			return err
		}
		summaries = append(summaries, summarize(manifests))
	}
	fmt.Printf("\n=== The difference, in images and classes ===\n%s", udiff.Unified("vSphere 6.7U3", "vSphere 7.0", summaries[0], summaries[1]))
	return nil
}

type stage struct {
	program, dir string
	// cluster is nil if there is none.
	cluster *lab.Cluster
}

func (s *stage) play(ctx context.Context, release string) (manifests string, err error) {
	vcenter, err := lab.StartVCenter(release)
	if err != nil {
		return "", err
	}
	defer vcenter.Close()
	if err := os.WriteFile(filepath.Join(s.dir, "vsphere.yaml"), []byte(vcenter.Config()), 0o600); err != nil {
		return "", err
	}
	commands, render := []string{"detect --kube-version 1.34"}, "render -n vsphere --kube-version 1.34"
	if s.cluster != nil {
		commands, render = []string{"install -n vsphere --settle 1s", "doctor"}, "render"
		if err := s.cluster.Reset(ctx); err != nil {
			return "", err
		}
		if err := s.cluster.Populate(ctx, vcenter, "kubeadm", 1, 2); err != nil {
			return "", err
		}
	}
	for _, line := range commands {
		fmt.Printf("\n$ vsphere-install %s\n", line)
		command := s.command(ctx, line)
		command.Stdout, command.Stderr = os.Stdout, os.Stdout
		if err := command.Run(); err != nil {
			return "", fmt.Errorf("vsphere-install %s: %w", line, err)
		}
	}
	out, err := s.command(ctx, render).Output()
	if err != nil {
		return "", fmt.Errorf("vsphere-install %s: %w", render, err)
	}
	return string(out), nil
}

// The environment is not inherited, so the user's own kubeconfig is out of reach.
func (s *stage) command(ctx context.Context, line string) *exec.Cmd {
	command := exec.CommandContext(ctx, s.program, strings.Fields(line)...)
	command.Dir, command.Env = s.dir, []string{"HOME=" + s.dir, "VSPHERE_PASSWORD=" + lab.Password}
	if s.cluster != nil {
		command.Env = append(command.Env, "KUBECONFIG="+s.cluster.Kubeconfig)
	}
	return command
}

func summarize(manifests string) string {
	var b strings.Builder
	for line := range strings.Lines(manifests) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "image: ") || strings.HasPrefix(line, "allowVolumeExpansion: ") {
			b.WriteString(line + "\n")
		}
	}
	return b.String()
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
)

// commit is what Git knows of the source.
type commit struct {
	// revision ends in "-dirty" if a tracked file has changed. It is empty outside a clone.
	revision string
	// time stands for the time of the build everywhere, so that a commit always gives the same files.
	time time.Time
	// tags are the commit's version tags, such as v1.2.3.
	tags []string
}

func isClone() bool {
	_, err := os.Stat(".git")

	return !errors.Is(err, fs.ErrNotExist)
}

// refuseUncommitted keeps stray files out of a version that can never be replaced. Helm packs every file in a chart's
// directory, so there it also counts those that Git ignores, such as a values file with a password.
func refuseUncommitted(ctx context.Context) error {
	if !isClone() {
		return nil
	}

	changed, err := output(command(ctx, "git", "status", "--porcelain", "--untracked-files=normal"))
	if err != nil {
		return err
	}

	ignored, err := output(command(ctx, "git", "ls-files", "--others", "--ignored", "--exclude-standard",
		"--", "charts", ":(exclude)charts/*/Chart.lock"))
	if err != nil {
		return err
	}

	if files := strings.TrimSpace(changed + "\n" + ignored); files != "" {
		return fmt.Errorf("these files are not committed, and could end up in the registry:\n%s\n"+
			"Commit or remove them, or pass ALLOW_DIRTY=true", files)
	}

	return nil
}

func readCommit(ctx context.Context) (commit, error) {
	if !isClone() {
		return commit{time: time.Unix(0, 0).UTC()}, nil
	}

	revision, err := output(command(ctx, "git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"))
	if err != nil {
		return commit{}, err
	}

	tags, err := output(command(ctx, "git", "tag", "--points-at", "HEAD", "--list", "v[0-9]*"))
	if err != nil {
		return commit{}, err
	}

	date, err := output(command(ctx, "git", "log", "-1", "--no-show-signature", "--format=%cI"))
	if err != nil {
		return commit{}, err
	}

	committed, err := time.Parse(time.RFC3339, date)

	return commit{revision: revision, time: committed.UTC(), tags: strings.Fields(tags)}, err
}

package main

import (
	"context"
	"errors"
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

func readCommit(ctx context.Context) (commit, error) {
	_, err := os.Stat(".git")
	if errors.Is(err, fs.ErrNotExist) {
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

package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// statOfVolume stands in for "stat -f -c FORMAT .", since a directory has no size of its own.
const statOfVolume = `#!/bin/sh
[ "$1 $2 $4" = "-f -c ." ] || exit 2
read -r blocks <../blocks
echo "$3" | %s "s/%%b/$blocks/; s/%%S/4096/"
`

// furnishImage gives a container its commands, and returns their directory. They are this machine's, but only some
// that the driver's image has too, so a script that needs more fails here.
func (all *applications) furnishImage(home string) (string, error) {
	bin := filepath.Join(all.dir, "bin")

	if err := os.WriteFile(filepath.Join(home, ".curlrc"), []byte(all.routes()), 0o644); err != nil {
		return "", err
	}

	if _, err := os.Stat(bin); err == nil {
		return bin, nil
	}

	errs := []error{os.Mkdir(bin, 0o755)}

	for _, name := range []string{"cat", "curl", "head", "id", "mv", "sh", "sha256sum", "sleep"} {
		program, err := exec.LookPath(name)
		errs = append(errs, err, os.Symlink(program, filepath.Join(bin, name)))
	}

	sed, err := exec.LookPath("sed")
	script := fmt.Appendf(nil, statOfVolume, sed)

	return bin, errors.Join(append(errs, err, os.WriteFile(filepath.Join(bin, "stat"), script, 0o755))...)
}

// routes is a config for curl that gives it the network of the drivers' pods, and keeps it on loopback.
func (all *applications) routes() string {
	const closedPort = 1

	config := ""

	if imitated := all.kubelet.imitation; imitated != nil {
		for port, v := range imitated.vcenters {
			target := closedPort
			if v != nil {
				target = v.Port()
			}

			config += fmt.Sprintf("connect-to = \":%d:127.0.0.1:%d\"\n", port, target)
		}
	}

	return config + "connect-to = \"::127.0.0.1:\"\n"
}

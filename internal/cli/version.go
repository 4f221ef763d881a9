package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func (a *app) versionCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "version",
		Short: "Show the version of this program",
		Long:  `Shows the version of this program, its Go version and its platform.`,
		Example: `  vsphere-install version
  vsphere-install version -o json`,
		Args: noArguments,
		RunE: func(*cobra.Command, []string) error {
			build := a.version()
			text := fmt.Sprintf("vsphere-install %s (%s, %s)\n", build.Version, build.Go, build.Platform)

			return a.output(build, text)
		},
	}

	return withFlags(c, a.flags.addOutput)
}

// buildInfo is the output of "version".
type buildInfo struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func (a *app) version() buildInfo {
	return buildInfo{
		Version:  cmp.Or(a.Version, moduleVersion(), "dev"),
		Go:       runtime.Version(),
		Platform: runtime.GOOS + "/" + runtime.GOARCH,
	}
}

// moduleVersion returns the version that Go has recorded in the program, as "go install" does, or "".
func moduleVersion() string {
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Version == "(devel)" {
		return ""
	}

	return info.Main.Version
}

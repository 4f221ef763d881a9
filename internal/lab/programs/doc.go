// Package programs runs the drivers' own programs for the lab's pods, without a container runtime.
//
// Each container is started from its live pod spec, with its arguments, environment, user, files and ServiceAccount
// token. It sees only its mounts, and a hostPath is a scratch directory. Each pod has a network that holds nothing
// but loopback, on which the ports of the API server and of vCenter are forwarded. So no program can reach
// anything else, whatever its defaults are. All this needs Linux and root.
//
// Images, capabilities, resource limits and liveness probes are left out. The lab itself mounts volumes, as it does
// for its imitation.
package programs

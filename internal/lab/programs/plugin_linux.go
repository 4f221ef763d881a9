package programs

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	corev1 "k8s.io/api/core/v1"
	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// registry is where the lab's kubelets look for the sockets of registrars.
const registry = "/var/lib/kubelet/plugins_registry"

func (p *pod) isNodePlugin() bool {
	return slices.ContainsFunc(p.Spec.Volumes, func(volume corev1.Volume) bool {
		return volume.HostPath != nil && volume.HostPath.Path == registry
	})
}

// keepRegistered does the work of the kubelet's plugin watcher: it answers each new socket of the registrar, and
// takes the driver out of the CSINode when the pod ends.
func (p *pod) keepRegistered(ctx context.Context) {
	socket := p.hostPath(filepath.Join(registry, lab.DriverName+"-reg.sock"))

	var answered time.Time
	for ; ctx.Err() == nil; pause(ctx, 200*time.Millisecond) {
		info, err := os.Stat(socket)
		if err != nil || info.ModTime().Equal(answered) {
			continue
		}

		if err := p.answerRegistrar(ctx, socket); err == nil {
			answered = info.ModTime()
		}
	}

	p.runtime.report(p.runtime.cluster.DeregisterPlugin(context.WithoutCancel(ctx), p.Spec.NodeName))
}

// answerRegistrar registers the plugin and tells the registrar how that went. After a failure, the registrar exits.
func (p *pod) answerRegistrar(ctx context.Context, socket string) error {
	conn, err := connect(socket)
	if err != nil {
		return err
	}
	defer conn.Close()

	registrar := registration.NewRegistrationClient(conn)

	plugin, err := registrar.GetInfo(ctx, &registration.InfoRequest{})
	if err != nil {
		return err
	}

	status := &registration.RegistrationStatus{PluginRegistered: true}
	if err := p.register(ctx, p.hostPath(plugin.GetEndpoint())); err != nil {
		message := "RegisterPlugin error -- plugin registration failed with err: " + err.Error()
		status = &registration.RegistrationStatus{Error: message}
	}

	_, err = registrar.NotifyRegistrationStatus(ctx, status)

	return err
}

func (p *pod) register(ctx context.Context, socket string) error {
	conn, err := connect(socket)
	if err != nil {
		return err
	}
	defer conn.Close()

	node, err := csi.NewNodeClient(conn).NodeGetInfo(ctx, &csi.NodeGetInfoRequest{})
	if err != nil {
		return err
	}

	topology := node.GetAccessibleTopology().GetSegments()

	return p.runtime.cluster.RegisterPlugin(ctx, p.Spec.NodeName, node.GetNodeId(), topology)
}

// connect reaches a socket through its open directory, since its whole path is longer than a socket's may be.
func connect(socket string) (*grpc.ClientConn, error) {
	dial := func(ctx context.Context, _ string) (net.Conn, error) {
		dir, err := os.Open(filepath.Dir(socket))
		if err != nil {
			return nil, err
		}

		short := fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(socket))
		conn, err := new(net.Dialer).DialContext(ctx, "unix", short)

		return conn, errors.Join(err, dir.Close())
	}

	return grpc.NewClient("passthrough:///localhost",
		grpc.WithContextDialer(dial),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
	)
}

package programs

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// network is a pod's network namespace, which has only loopback.
type network struct {
	namespace *os.File
	listeners []net.Listener
}

// onOwnThread runs a function on a thread that ends with it, so that the function may change the thread's namespaces.
func onOwnThread(do func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		done <- do()
	}()

	return <-done
}

// newNetwork makes a network in which these ports lead to the same ones on the lab's loopback.
func newNetwork(ctx context.Context, ports []int) (*network, error) {
	n := &network{}
	err := onOwnThread(func() (err error) {
		if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
			return fmt.Errorf("making a network namespace, which needs root: %w", err)
		}

		n.namespace, err = os.Open("/proc/thread-self/ns/net")
		if err != nil {
			return err
		}

		if err := raiseLoopback(); err != nil {
			return err
		}

		for _, port := range ports {
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", port))
			if err != nil {
				return err
			}

			n.listeners = append(n.listeners, listener)
			go forward(ctx, listener)
		}

		return nil
	})

	return n, err
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket) //nolint:errcheck // Nothing was written to it.

	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}

	loopback.SetUint16(unix.IFF_UP)

	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}

// forward joins each connection with one to the same address outside the namespace.
func forward(ctx context.Context, listener net.Listener) {
	for {
		inside, err := listener.Accept()
		if err != nil {
			return
		}

		go relay(ctx, inside, listener.Addr().String())
	}
}

// relay copies in both directions between a connection and an address, until either side ends or fails.
func relay(ctx context.Context, inside net.Conn, address string) {
	defer inside.Close()

	outside, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return
	}

	go func() {
		_, _ = io.Copy(outside, inside)
		outside.Close()
	}()

	_, _ = io.Copy(inside, outside)
}

// join moves the calling thread into the network.
func (n *network) join() error {
	return unix.Setns(int(n.namespace.Fd()), unix.CLONE_NEWNET)
}

// dial connects to a port inside the network.
func (n *network) dial(ctx context.Context, protocol, address string) (conn net.Conn, err error) {
	err = onOwnThread(func() (err error) {
		if err := n.join(); err != nil {
			return err
		}

		conn, err = new(net.Dialer).DialContext(ctx, protocol, address)

		return err
	})

	return conn, err
}

func (n *network) close() {
	for _, listener := range n.listeners {
		listener.Close()
	}

	n.namespace.Close()
}

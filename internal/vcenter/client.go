// Package vcenter reads from vCenter, and never writes to it. It is the only package that imports govmomi.
package vcenter

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/vmware/govmomi/fault"
	"github.com/vmware/govmomi/session"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/memo"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Client is a verified connection to a vCenter, without a login.
type Client struct {
	About facts.VCenter
	// Windows is true for vCenter on Windows, which has no Cloud Native Storage.
	Windows bool
	// Certificate is the one that vCenter presented.
	Certificate *x509.Certificate
	// InstanceUUID is the same under each of vCenter's addresses.
	InstanceUUID string

	target  config.VCenter
	timeout time.Duration
	// proxy is nil for a direct connection.
	proxy   *url.URL
	chain   chain
	content types.ServiceContent
}

// Dial verifies a vCenter's certificate and asks what it is. timeout bounds this and each later request.
func Dial(ctx context.Context, target config.VCenter, timeout time.Duration) (*Client, error) {
	proxy, err := proxyFor(target.Address())
	if err != nil {
		return nil, problem.New("choosing a proxy for vCenter %s: %w", target.Address(), err).
			WithFix("correct HTTPS_PROXY")
	}

	c := &Client{target: target, timeout: timeout, proxy: proxy}

	transport, peer := c.newSOAP()
	defer transport.CloseIdleConnections()

	var handshake handshake

	vim, err := vim25.NewClient(handshake.observe(ctx), transport)
	if err != nil {
		return nil, c.dialError(ctx, err)
	}

	about := vim.ServiceContent.About
	if about.ApiType != "VirtualCenter" {
		return nil, problem.New("%s is an ESXi host (%s), and the drivers need vCenter",
			target.Address(), about.FullName).WithFix("set server to the vCenter that manages it")
	}

	version, err := profiles.VSphereVersionOfAPI(about.ApiVersion)
	if err != nil {
		return nil, problem.New("vCenter %s: %w", target.Address(), err).WithFix("set vsphereVersion")
	}

	c.About = facts.VCenter{
		Server:               target.Server,
		Version:              version.String(),
		APIVersion:           about.ApiVersion,
		Build:                about.Build,
		ExtendedMasterSecret: handshake.extendedMasterSecret.Load(),
	}
	c.Windows = about.OsType == "win32-x64" || about.OsType == "win32-x86"
	c.chain, c.content = *peer.Load(), vim.ServiceContent
	c.Certificate, c.InstanceUUID = c.chain[0], about.InstanceUuid

	return c, nil
}

func (c *Client) dialError(ctx context.Context, err error) error {
	const checkPath = "check server, port and any VPN or firewall"
	address := c.target.Address()

	if untrusted, ok := errors.AsType[*CertificateError](err); ok {
		return untrusted
	}

	if ctx.Err() != nil {
		return context.Cause(ctx)
	}

	if c.proxy != nil {
		return c.proxyError(err)
	}

	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return problem.New("vCenter %s did not answer within %s", address, c.timeout).WithFix(checkPath)
	}

	if opErr, ok := errors.AsType[*net.OpError](err); ok {
		return problem.New("cannot reach vCenter %s: %w", address, opErr.Err).WithFix(checkPath)
	}

	return problem.New("%s does not answer like a vCenter: %w", address, err).WithFix("check server and port")
}

// get returns at most limit bytes of one of vCenter's files.
func get(ctx context.Context, client *soap.Client, path string, limit int64) ([]byte, error) {
	location := client.URL()
	location.Path = path

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location.String(), nil)
	if err != nil {
		return nil, err
	}

	response, err := client.Client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %s", path, response.Status)
	}

	return io.ReadAll(io.LimitReader(response.Body, limit))
}

// Session is a login. Close it.
type Session struct {
	vim     *vim25.Client
	account config.Account
	// principal is the account's name as vCenter writes it.
	principal string
	// scans is nil unless the session is shared.
	scans *memo.Map[string, any]

	// cns is made when it is first needed.
	cnsMu sync.Mutex
	cns   *soap.Client
}

// LoginError means that vCenter rejected a login.
type LoginError struct {
	Server, Username string
	// NoRole is true if the password is right, but the account has no permission in vCenter.
	NoRole bool
}

// Reason says why the login was rejected.
func (e *LoginError) Reason() string {
	if e.NoRole {
		return "the password is right, but the account has no role"
	}

	return "the user name or password is wrong, or the account is locked"
}

func (e *LoginError) Error() string {
	return fmt.Sprintf("vCenter %s rejected the login of %s: %s", e.Server, e.Username, e.Reason())
}

// Login tries once. Never call it again after a LoginError: single sign-on locks the account.
func (c *Client) Login(ctx context.Context, account config.Account) (*Session, error) {
	transport, _ := c.newSOAP()
	transport.Namespace, transport.Version = "urn:"+vim25.Namespace, c.About.APIVersion
	vim := &vim25.Client{Client: transport, RoundTripper: transport, ServiceContent: c.content}

	response, err := methods.Login(ctx, vim, &types.Login{
		This:     *c.content.SessionManager,
		UserName: account.Username,
		Password: account.Password,
		Locale:   session.Locale,
	})

	switch {
	case fault.Is(err, &types.InvalidLogin{}):
		return nil, &LoginError{Server: c.target.Server, Username: account.Username}
	case fault.Is(err, &types.NoPermission{}):
		return nil, &LoginError{Server: c.target.Server, Username: account.Username, NoRole: true}
	case soap.IsSoapFault(err):
		return nil, fmt.Errorf("logging in to vCenter %s: %w", c.target.Address(), err)
	case err != nil:
		return nil, c.dialError(ctx, err)
	}

	return &Session{vim: vim, account: account, principal: response.Returnval.UserName}, nil
}

// logoutTimeout is short, since a logout also runs after Ctrl-C.
const logoutTimeout = 2 * time.Second

// Close logs out. If that fails, vCenter ends the idle session by itself.
func (s *Session) Close(ctx context.Context) {
	if s.isShared() {
		return
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logoutTimeout)
	defer cancel()

	_ = session.NewManager(s.vim).Logout(ctx)
	s.vim.CloseIdleConnections()
}

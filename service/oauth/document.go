package oauth

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"time"

	"github.com/pfin/pfin/ops"
)

const (
	maxDocumentBytes = 10 << 10
	documentTimeout  = 5 * time.Second
)

// Network fetches client ID metadata documents. A stranger chooses the address,
// so it must never lead into the service's own network. The zero value is the real one.
type Network struct {
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
	Roots  *x509.CertPool
}

// documentAddress reports whether a client id names a document that may be fetched.
func documentAddress(id string) (*url.URL, bool) {
	address, err := url.Parse(id)
	return address, err == nil && plainURL().MatchString(id) && address.Scheme == "https" && address.Port() == "" &&
		len(address.Path) > 1 && path.Clean(address.Path) == address.Path
}

func (n Network) fetchClient(ctx context.Context, id string) (c client, err error) {
	ctx, cancel := context.WithTimeout(ctx, documentTimeout)
	defer cancel()
	text, err := n.get(ctx, id)
	if err != nil {
		// One answer for every cause, or it would map the network for a stranger.
		return c, ops.Invalid("client_id", "the client's metadata document cannot be fetched").
			WithHint("This service must reach it at a public address, without a redirect and within %s, and it may have %d KB",
				documentTimeout, maxDocumentBytes>>10)
	}
	if c, err = parseClient(text); err != nil {
		return c, err
	}
	if c.ID != id {
		return c, ops.Invalid("client_id", "the client_id in the metadata document is not that document's address")
	}
	return c, checkPublicClient(text)
}

// checkPublicClient refuses a document whose client must prove itself at the token endpoint, as with
// private_key_jwt. pfin checks no such proof, so anyone could sign in under the name that it protects.
func checkPublicClient(document []byte) error {
	var declared struct {
		Method    string   `json:"token_endpoint_auth_method"`
		Supported []string `json:"token_endpoint_auth_methods_supported"`
	}
	if json.Unmarshal(document, &declared) != nil {
		return ops.Invalid("client_id", "the metadata document's token_endpoint_auth_method is malformed")
	}
	if declared.Method == "none" || slices.Contains(declared.Supported, "none") || (declared.Method == "" && declared.Supported == nil) {
		return nil
	}
	return ops.Invalid("client_id", "the client's metadata document requires it to authenticate, and pfin takes public clients only").
		WithHint("The document must allow the token_endpoint_auth_method none. Otherwise have the client register itself")
}

func (n Network) get(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	// A bare transport follows no redirect, and uses no proxy that would dial unchecked.
	transport := &http.Transport{
		DialContext:     func(_ context.Context, _, address string) (net.Conn, error) { return n.dialPublic(ctx, address) },
		TLSClientConfig: &tls.Config{RootCAs: n.Roots}, TLSHandshakeTimeout: documentTimeout,
		DisableKeepAlives: true, MaxResponseHeaderBytes: 32 << 10,
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return io.ReadAll(http.MaxBytesReader(nil, response.Body, maxDocumentBytes))
}

// dialPublic dials the very addresses that it checked, so a name that changes its answer gains nothing.
func (n Network) dialPublic(ctx context.Context, hostPort string) (conn net.Conn, err error) {
	if n.Dial == nil {
		n.Lookup = net.DefaultResolver.LookupNetIP
		n.Dial = (&net.Dialer{Timeout: documentTimeout / 2}).DialContext
	}
	host, port, _ := net.SplitHostPort(hostPort)
	addresses, err := n.Lookup(ctx, "ip", host)
	if err != nil || len(addresses) == 0 || slices.ContainsFunc(addresses, isPrivate) {
		return nil, errors.New("no public address")
	}
	for _, address := range addresses {
		if conn, err = n.Dial(ctx, "tcp", net.JoinHostPort(address.Unmap().String(), port)); err == nil {
			break
		}
	}
	return conn, err
}

var (
	publicIPv6 = netip.MustParsePrefix("2000::/3")
	// reserved holds the special ranges that netip counts as global, tunnels to IPv4 among them.
	reserved = []string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24",
		"198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
		"2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
	}
)

func isPrivate(address netip.Addr) bool {
	address = address.Unmap()
	return !address.IsGlobalUnicast() || address.IsPrivate() || (address.Is6() && !publicIPv6.Contains(address)) ||
		slices.ContainsFunc(reserved, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) })
}

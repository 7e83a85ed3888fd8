package client

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
)

const (
	maxReplyBytes  = 64 << 20
	connectTimeout = 10 * time.Second
	replyTimeout   = 2 * time.Minute
	// shortTimeout is for requests that do no real work, such as a token's.
	shortTimeout = 30 * time.Second
	// idleTimeout is less than the service's, so that it never closes a connection in use.
	idleTimeout        = time.Minute
	maxIdleConnections = 64
)

// Service holds the connections to one pfin service. Get one from [Local] or
// [Remote]. It follows no redirect, so a token goes to this service alone.
type Service struct {
	// URL is empty for the local service.
	URL       string
	transport *http.Transport
}

func newService(serverURL string, dial func(ctx context.Context, network, address string) (net.Conn, error)) *Service {
	return &Service{URL: serverURL, transport: &http.Transport{
		DialContext:           dial,
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: replyTimeout,
		ExpectContinueTimeout: replyTimeout,
		IdleConnTimeout:       idleTimeout,
		MaxIdleConnsPerHost:   maxIdleConnections,
		DisableCompression:    true,
	}}
}

// Remote returns the service at an https:// URL, or at an http:// one on loopback.
func Remote(serverURL string) (*Service, error) {
	parsed, err := url.Parse(serverURL)
	if err != nil || parsed.Host == "" || !strings.EqualFold(strings.TrimSuffix(serverURL, "/"), parsed.Scheme+"://"+parsed.Host) {
		return nil, ops.Errorf(ops.Misconfigured, "the server must be a URL with no path, such as https://pfin.example.com")
	}
	loopback := parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback()
	if parsed.Scheme != "https" && (parsed.Scheme != "http" || !loopback) {
		return nil, ops.Errorf(ops.Misconfigured, "the server %s must use https://, unless it is on loopback", schema.Quote(parsed.Host))
	}
	dialer := &net.Dialer{Timeout: connectTimeout}
	service := newService(parsed.Scheme+"://"+strings.ToLower(parsed.Host), dialer.DialContext)
	service.transport.Proxy = http.ProxyFromEnvironment
	return service, nil
}

// String names the service in a message.
func (s *Service) String() string {
	if s.URL == "" {
		return "the local service"
	}
	return s.URL
}

// Endpoint returns the URL of a path, for use with [Service.OneShot].
func (s *Service) Endpoint(path string) string {
	if s.URL == "" {
		return "http://" + api.SocketHost + path
	}
	return s.URL + path
}

// OneShot returns a client that sends each request once, on a new connection.
// It is for single-use secrets: net/http may resend a request on a reused one.
func (s *Service) OneShot() *http.Client {
	transport := s.transport.Clone()
	transport.DisableKeepAlives = true
	return &http.Client{
		Transport:     transport,
		Timeout:       shortTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Close drops the connections that are kept for reuse.
func (s *Service) Close() { s.transport.CloseIdleConnections() }

// Info asks the service about itself.
func (s *Service) Info(ctx context.Context) (api.ServiceInfo, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, shortTimeout, errTimedOut)
	defer cancel()
	var info api.ServiceInfo
	err := s.Get(ctx, "/v1/service", &info)
	return info, err
}

// Get reads a route that needs no sign-in.
func (s *Service) Get(ctx context.Context, path string, out any) error {
	return s.exchange(ctx, http.MethodGet, path, nil, out)
}

// Post calls a route that needs no sign-in.
func (s *Service) Post(ctx context.Context, path string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	return s.exchange(ctx, http.MethodPost, path, body, out)
}

func (s *Service) exchange(ctx context.Context, method, path string, body []byte, out any) error {
	request, err := s.newRequest(ctx, method, path, body)
	if err != nil {
		return err
	}
	reply, _, err := s.do(request)
	if err != nil {
		return err
	}
	return json.Unmarshal(reply, out)
}

func (s *Service) newRequest(ctx context.Context, method, path string, body []byte) (*http.Request, error) {
	if len(body) > schema.MaxBytes {
		return nil, ops.Errorf(ops.InputTooLarge, "the input is larger than 1 MiB: send less in one call")
	}
	return http.NewRequestWithContext(ctx, method, s.Endpoint(path), bytes.NewReader(body))
}

// do sends a request, and returns the service's result or its error.
func (s *Service) do(request *http.Request) (json.RawMessage, http.Header, error) {
	if err := request.Context().Err(); err != nil {
		return nil, nil, err
	}
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return nil, nil, s.unanswered(request, err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return nil, nil, s.unanswered(request, err)
	}
	if response.StatusCode == http.StatusOK && json.Valid(reply) {
		return bytes.TrimSpace(reply), response.Header, nil
	}
	var failure ops.Error
	if json.Unmarshal(reply, &failure) != nil || failure.Code == "" {
		return nil, nil, ops.Errorf(ops.Unavailable, "%s answered with status %d, and not as pfin does", s, response.StatusCode).
			WithHint("Check the profile's server, and that both run the same version")
	}
	return nil, nil, &failure
}

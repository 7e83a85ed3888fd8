package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
)

// Client calls operations as one principal. It is safe for concurrent use.
type Client struct {
	Service *Service
	// Tokens is used unless Person is set.
	Tokens TokenSource
	Person *Person
	// Account is the name or id of the account that an owner acts on.
	Account string
	// OverMCP holds calls to the rules of an MCP surface.
	OverMCP bool
	// Reader has the service word hints and warnings for whoever will read them.
	Reader ops.Reader
}

// Call runs an operation with its declared types.
func Call[In, Out any](ctx context.Context, c *Client, op *ops.Op[In, Out], in In) (out Out, err error) {
	input, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	result, err := c.Invoke(ctx, op.Name, input)
	if err != nil {
		return out, err
	}
	err = json.Unmarshal(result, &out)
	return out, err
}

// maxTokens bounds the tries of one call. A 401 means that nothing ran, so
// trying again is safe even for a change.
const maxTokens = 4

// Invoke runs an operation by name.
func (c *Client) Invoke(ctx context.Context, name string, input json.RawMessage) (json.RawMessage, error) {
	return c.withTokens(ctx, func(token ops.Secret) (json.RawMessage, error) {
		request, err := c.Service.newRequest(ctx, http.MethodPost, "/v1/ops/"+url.PathEscape(name), input)
		if err != nil {
			return nil, err
		}
		return c.send(request, token)
	})
}

// withTokens tries a call, and again with a new token if the service refuses one.
func (c *Client) withTokens(ctx context.Context, try func(ops.Secret) (json.RawMessage, error)) (json.RawMessage, error) {
	if err := ctx.Err(); err != nil { // before a token is fetched, which may rotate the grant
		return nil, err
	}
	if c.Person != nil || c.Tokens == nil {
		return try("")
	}
	var refused Refusal
	for range maxTokens {
		token, err := c.Tokens.Token(ctx, refused)
		if err != nil {
			return nil, err
		}
		result, err := try(token)
		if code := ops.CodeOf(err); code != ops.Unauthenticated && code != ops.ReauthorizationRequired {
			return result, err
		}
		refused = Refusal{token, ops.Public(err)}
	}
	return nil, refused.Err
}

// send adds the client's credential and headers to a request, and sends it.
func (c *Client) send(request *http.Request, token ops.Secret) (json.RawMessage, error) {
	if c.Person != nil {
		request.SetBasicAuth(c.Person.Owner, c.Person.Password.Reveal())
		request.Header.Set(api.HeaderCode, c.Person.Code.Reveal())
		request.Header.Set(api.HeaderFactor, c.Person.Factor)
	} else if token != "" {
		request.Header.Set("Authorization", "Bearer "+token.Reveal())
	}
	if c.Account != "" {
		request.Header.Set(api.HeaderAccount, c.Account)
	}
	if c.OverMCP {
		request.Header.Set(api.HeaderSurface, "mcp")
	}
	if reader := c.Reader.Encode(); reader != "" {
		request.Header.Set(api.HeaderReader, reader)
	}
	reply, header, err := c.Service.do(request)
	if c.Person != nil && c.Person.KeepSpare != nil && header.Get(api.HeaderSpareCode) != "" {
		c.Person.KeepSpare(ops.Secret(header.Get(api.HeaderSpareCode)))
	}
	return reply, err
}

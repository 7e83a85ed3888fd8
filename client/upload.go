package client

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
)

// Upload runs an operation that takes a file of any size, which is streamed.
func Upload[In, Out any](ctx context.Context, c *Client, op *ops.Op[In, Out], in In, file io.Reader) (out Out, err error) {
	input, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	result, err := c.withTokens(ctx, func(token ops.Secret) (json.RawMessage, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Service.Endpoint("/v1/uploads/"+op.Name), io.NopCloser(file))
		if err != nil {
			return nil, err
		}
		request.Header.Set(api.HeaderInput, string(input))
		// The file stays unread until the token has been accepted, so another can be tried.
		request.Header.Set("Expect", "100-continue")
		request.TransferEncoding = []string{"chunked"}
		return c.send(request, token)
	})
	if err != nil {
		return out, err
	}
	err = json.Unmarshal(result, &out)
	return out, err
}

package ops

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"strings"
	"sync"
)

const redacted = "[redacted]"

// Secret is text that redacts itself when printed or logged. JSON carries it
// whole, since that is how it travels and how the keychain holds it.
type Secret string

// NewSecret returns 256 random bits behind a prefix that tells its use.
func NewSecret(prefix string) Secret {
	var random [32]byte
	rand.Read(random[:])
	return Secret(prefix + base64.RawURLEncoding.EncodeToString(random[:]))
}

// Reveal returns the text.
func (s Secret) Reveal() string { return string(s) }

// Digest returns the SHA-256 in hex, which is all that the service stores.
func (s Secret) Digest() string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}

// Format redacts under every verb.
func (Secret) Format(w fmt.State, _ rune) { _, _ = io.WriteString(w, redacted) }

// LogValue redacts in structured logs.
func (Secret) LogValue() slog.Value { return slog.StringValue(redacted) }

// NewID returns an unguessable identifier, such as "grant_4kq2…".
func NewID(kind string) string { return kind + "_" + strings.ToLower(rand.Text()[:idLength]) }

const idLength = 16

// IsID reports whether text has the shape of a kind's id.
func IsID(kind, text string) bool {
	random, found := strings.CutPrefix(text, kind+"_")
	return found && len(random) == idLength && strings.Trim(random, "abcdefghijklmnopqrstuvwxyz234567") == ""
}

var credentialShapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`pfin_[a-z]+_[\w-]{20,}`,                            // pfin's own tokens
		`eyJ[\w-]+\.[\w-]+\.[\w-]*`,                         // JWTs
		`otpauth://\S+`,                                     // authenticator seeds
		`\b[PAC]K[A-Z0-9]{16,}\b`,                           // broker and cloud key ids
		`\b(?:sk|pk|gh[a-z]|xox[a-z])[-_][\w-]{16,}`,        // common API keys
		`[A-Za-z0-9+/]{32,}={0,2}`,                          // any long run of key material
		`(?i:bearer\s+[\w.~+/-]{12,})`,                      // pasted headers
		`(?i:(?:password|secret|token|key)"?\s*[:=]\s*\S+)`, // labelled values
	}, "|"))
})

// Redact replaces whatever is shaped like a credential in untrusted text.
func Redact(text string) string { return credentialShapes().ReplaceAllString(text, redacted) }

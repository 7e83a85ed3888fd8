package research

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
)

const (
	maxDocuments     = 2000
	maxDocumentBytes = 256 << 10
)

// collection keeps an account's documents of one kind, by name.
type collection[T any] struct{ kind string }

var (
	rules    = collection[api.SavedRule]{"rule"}
	rulesets = collection[api.SavedRuleset]{"ruleset"}
)

func checkName(name string) error {
	if name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" || name[0] == '-' {
		return ops.Invalid("name", "%s is no name: use lower-case letters, digits, _ and -", schema.Quote(name))
	}
	return nil
}

// put stores a document, or replaces one of the caller's own.
func (s collection[T]) put(tx *store.Tx, caller ops.Caller, name string, summary, whole T) error {
	caller.Note(s.kind, name)
	content, err := json.Marshal(whole)
	if err != nil {
		return err
	}
	if len(content) > maxDocumentBytes {
		return ops.Errorf(ops.InputTooLarge, "a %s may take %d KiB, and this takes %d", s.kind, maxDocumentBytes>>10, len(content)>>10)
	}
	if err := s.checkAuthor(tx, caller, name); err != nil {
		return err
	}
	if err := s.checkRoom(tx, caller, name); err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO research_documents (account_id, kind, name, summary, content, author) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (account_id, kind, name) DO UPDATE SET summary = $4, content = $5, author = $6`,
		caller.AccountID(), s.kind, name, store.JSON(summary), string(content), caller.Author())
}

// checkAuthor refuses a name that another author has taken.
func (s collection[T]) checkAuthor(tx *store.Tx, caller ops.Caller, name string) error {
	var author ops.Author
	var summary struct{ Author string }
	var ownerName string
	err := tx.Row(`SELECT d.author, d.summary, o.name FROM research_documents d, owners o WHERE d.account_id = $1 AND d.kind = $2 AND d.name = $3 AND o.id = $4`,
		caller.AccountID(), s.kind, name, caller.OwnerID()).Scan(&author, store.JSON(&summary), &ownerName)
	if errors.Is(err, store.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	// A document from before authors were recorded has only a name.
	if author == "" && summary.Author == ownerName {
		author = ops.OwnerAuthor
	} else if author == "" {
		author = ops.AuthorOf(ops.Agent, summary.Author)
	}
	if caller.MayReplace(author) {
		return nil
	}
	taken := ops.Errorf(ops.Conflict, "the %s %s was written by %s, and only its author may replace it", s.kind, name, schema.Quote(summary.Author))
	taken.Field = "name"
	return taken.WithHint("Choose another name")
}

// checkRoom counts each author's own documents, so that no agent can use up another's room.
func (s collection[T]) checkRoom(tx *store.Tx, caller ops.Caller, name string) error {
	var others int
	err := tx.Row(`SELECT count(*) FROM research_documents WHERE account_id = $1 AND kind = $2 AND author = $3 AND name <> $4`,
		caller.AccountID(), s.kind, caller.Author(), name).Scan(&others)
	if err != nil {
		return err
	}
	if others >= maxDocuments {
		return ops.Errorf(ops.QuotaExceeded, "an author may keep %d %ss", maxDocuments, s.kind).WithHint("Write this one under the name of one that is no longer needed")
	}
	return nil
}

func (s collection[T]) get(tx *store.Tx, accountID, name string) (document T, err error) {
	if checkName(name) != nil {
		return document, s.notFound(name)
	}
	err = tx.Row(`SELECT content FROM research_documents WHERE account_id = $1 AND kind = $2 AND name = $3`, accountID, s.kind, name).Scan(store.JSON(&document))
	if errors.Is(err, store.ErrNoRows) {
		return document, s.notFound(name)
	}
	return document, err
}

func (s collection[T]) notFound(name string) error {
	missing := ops.Errorf(ops.NotFound, "this account has no %s %s", s.kind, schema.Quote(name))
	missing.Field = s.kind
	return missing.WithAdvice(ops.Use("list_"+s.kind+"s", "").To("see what it has"))
}

func (s collection[T]) summaries(tx *store.Tx, accountID string) ([]T, error) {
	return store.All(tx, scanJSON[T], `SELECT summary FROM research_documents WHERE account_id = $1 AND kind = $2`, accountID, s.kind)
}

func scanJSON[T any](row store.Row) (value T, err error) {
	err = row.Scan(store.JSON(&value))
	return value, err
}

// fittingSize returns a page's size. Unless that was asked for, it is less where the items would pass the size of an MCP result.
func fittingSize[T any](items []T, page api.Page) int {
	const room = api.MaxResultBytes - 2000
	if page.Limit != 0 {
		return page.Limit
	}
	bytes := 0
	for i, item := range items[:min(len(items), page.Size())] {
		text, _ := json.Marshal(item) // the gate reports what cannot be encoded
		bytes += len(text) + 1
		if bytes > room {
			return max(i, 1)
		}
	}
	return page.Size()
}

func pageByName[T any](items []T, page api.Page, name func(T) string) ([]T, api.More) {
	items = api.AfterName(items, page.Cursor, name)
	return api.Trim(items, fittingSize(items, page), name)
}

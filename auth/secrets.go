package auth

import (
	"bytes"
	"encoding/hex"
	"errors"
	"log/slog"
	"os"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/config"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

var errLocked = ops.Errorf(ops.Locked, "the service is locked, so it cannot use broker keys").WithHint("Run: pfin owner unlock")

func (s *Service) unlock(ownerID string, dataKey key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dataKeys[ownerID] = dataKey
}

func (s *Service) dataKey(ownerID string) (key, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if dataKey, ok := s.dataKeys[ownerID]; ok {
		return dataKey, nil
	}
	return nil, errLocked
}

// Unlocked reports whether an owner has signed in since the service started.
func (s *Service) Unlocked(ownerID string) bool {
	_, err := s.dataKey(ownerID)
	return err == nil
}

// Seal stores an owner's secret. It opens only under the same binding, so the
// binding should name all that the secret may be used for.
func (s *Service) Seal(tx *store.Tx, ownerID, binding string, secret ops.Secret) error {
	dataKey, err := s.dataKey(ownerID)
	if err != nil {
		return err
	}
	var usesKeyFile bool
	if err := tx.Row(`SELECT uses_key_file FROM owners WHERE id = $1`, ownerID).Scan(&usesKeyFile); err != nil {
		return err
	}
	var byKeyFile []byte
	if usesKeyFile {
		fileKey, err := s.fileKey(true)
		if err != nil {
			return err
		}
		byKeyFile = fileKey.seal([]byte(secret), ownerID, "secret "+binding)
	}
	tx.Scrub()
	return tx.Exec(`INSERT INTO sealed_secrets (owner_id, binding, by_data_key, by_key_file) VALUES ($1, $2, $3, $4)
		ON CONFLICT (owner_id, binding) DO UPDATE SET by_data_key = $3, by_key_file = $4`,
		ownerID, binding, dataKey.seal([]byte(secret), ownerID, "secret "+binding), byKeyFile)
}

// Unseal returns a secret, or fails with [ops.NotFound] or [ops.Locked].
func (s *Service) Unseal(tx *store.Tx, ownerID, binding string) (ops.Secret, error) {
	var byDataKey, byKeyFile []byte
	err := tx.Row(`SELECT by_data_key, by_key_file FROM sealed_secrets WHERE owner_id = $1 AND binding = $2`, ownerID, binding).
		Scan(&byDataKey, &byKeyFile)
	if errors.Is(err, store.ErrNoRows) {
		return "", ops.Errorf(ops.NotFound, "no such secret is stored")
	} else if err != nil {
		return "", err
	}
	opener, err := s.dataKey(ownerID)
	sealed := byDataKey
	if err != nil && len(byKeyFile) > 0 {
		opener, err = s.fileKey(false)
		sealed = byKeyFile
	}
	if err != nil {
		return "", err
	}
	plain, err := opener.open(sealed, ownerID, "secret "+binding)
	if err != nil {
		return "", ops.Errorf(ops.Locked, "a sealed secret does not open: it was edited, or the key file is another one").
			WithHint("Run: pfin owner unlock. If that does not help, link the broker again")
	}
	return ops.Secret(plain), nil
}

// Forget destroys a secret.
func Forget(tx *store.Tx, ownerID, binding string) error {
	tx.Scrub()
	return tx.Exec(`DELETE FROM sealed_secrets WHERE owner_id = $1 AND binding = $2`, ownerID, binding)
}

// HoldsKeys reports whether a restart would lock a secret that is usable now.
func (s *Service) HoldsKeys(tx *store.Tx) (holds bool, err error) {
	err = tx.Each(func(row store.Row) error {
		var ownerID string
		err := row.Scan(&ownerID)
		holds = holds || s.Unlocked(ownerID)
		return err
	}, `SELECT DISTINCT s.owner_id FROM sealed_secrets s JOIN owners o ON o.id = s.owner_id WHERE NOT o.uses_key_file`)
	return holds, err
}

// useKeyFile seals every secret again. The key file never wraps the data key,
// so it gives neither the TOTP seed nor an approval.
func (s *Service) useKeyFile(tx *store.Tx, caller ops.Caller, in api.Switch) (status api.OwnerStatus, err error) {
	ownerID := caller.OwnerID()
	if in.On {
		if _, err := s.fileKey(true); err != nil {
			return status, err
		}
	}
	if err := s.setKeyFileUse(tx, ownerID, in.On); err != nil {
		return status, err
	}
	bindings, err := store.All(tx, store.Column[string], `SELECT binding FROM sealed_secrets WHERE owner_id = $1`, ownerID)
	if err != nil {
		return status, err
	}
	for _, binding := range bindings {
		secret, err := s.Unseal(tx, ownerID, binding)
		if err == nil {
			err = s.Seal(tx, ownerID, binding, secret)
		}
		if err != nil {
			return status, err
		}
	}
	return s.status(tx, caller, api.None{})
}

// setKeyFileUse deletes the key file with its last user, since it would still open every older backup.
func (s *Service) setKeyFileUse(tx *store.Tx, ownerID string, on bool) error {
	changed, err := tx.Changed(`UPDATE owners SET uses_key_file = $2 WHERE id = $1 AND uses_key_file <> $2`, ownerID, on)
	var used bool
	if err = errors.Join(err, tx.Row(`SELECT count(*) > 0 FROM owners WHERE uses_key_file`).Scan(&used)); err == nil && changed > 0 && !used {
		tx.AfterCommit(func() {
			if err := os.Remove(s.options.KeyFile); err != nil {
				slog.Error("cannot delete the key file", "error", err)
			}
		})
	}
	return err
}

func (s *Service) fileKey(create bool) (key, error) {
	text, err := config.ReadText(s.options.KeyFile)
	if create && errors.Is(err, os.ErrNotExist) {
		text = []byte(hex.EncodeToString(newKey()) + "\n")
		err = config.WriteFile(s.options.KeyFile, text)
	}
	fileKey, notHex := hex.DecodeString(string(bytes.TrimSpace(text)))
	if err != nil || notHex != nil || len(fileKey) != chacha20poly1305.KeySize {
		return nil, ops.Errorf(ops.Locked, "the service's key file is missing or unusable").WithHint("Put it back, or run: pfin owner unlock")
	}
	return fileKey, nil
}

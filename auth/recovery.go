package auth

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"log/slog"
	"strings"

	"github.com/pquerna/otp"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/audit"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

// ActionUseRecoveryCode is the audit log's name for the spending of a recovery code.
const ActionUseRecoveryCode = "use_recovery_code"

// newRecoveryCodes makes ten codes of 80 bits each.
func newRecoveryCodes() []ops.Secret {
	codes := make([]ops.Secret, 10)
	for i := range codes {
		text := strings.ToLower(rand.Text())
		codes[i] = ops.Secret(text[:4] + "-" + text[4:8] + "-" + text[8:12] + "-" + text[12:16])
	}
	return codes
}

func recoveryDigest(dataKey key, code ops.Secret) string {
	mac := hmac.New(sha256.New, dataKey)
	mac.Write([]byte("recovery code\x00" + normalizeCode(code)))
	return hex.EncodeToString(mac.Sum(nil))
}

func setRecoveryCodes(tx *store.Tx, ownerID string, dataKey key, codes []ops.Secret) error {
	if err := tx.Exec(`DELETE FROM recovery_codes WHERE owner_id = $1`, ownerID); err != nil {
		return err
	}
	for _, code := range codes {
		err := tx.Exec(`INSERT INTO recovery_codes (owner_id, digest) VALUES ($1, $2)`, ownerID, recoveryDigest(dataKey, code))
		if err != nil {
			return err
		}
	}
	return nil
}

// spendRecoveryCode puts that on record, since the call's own entry does not say which kind of code it came with.
func spendRecoveryCode(tx *store.Tx, ownerID, digest string) error {
	err := wrongUnlessOne(tx.Changed(`DELETE FROM recovery_codes WHERE owner_id = $1 AND digest = $2`, ownerID, digest))
	if err != nil {
		return err
	}
	return recordForOwner(tx, ownerID, ActionUseRecoveryCode)
}

func recordForOwner(tx *store.Tx, ownerID, action string) error {
	who := ops.Principal{Kind: ops.Person, OwnerID: ownerID}
	if err := tx.Row(`SELECT name FROM owners WHERE id = $1`, ownerID).Scan(&who.Name); err != nil {
		return err
	}
	audit.Record(tx, ops.Event{Actor: who, Action: action, Effect: ops.Write, Outcome: ops.OutcomeOK})
	return nil
}

func (s *Service) replaceRecoveryCodes(tx *store.Tx, caller ops.Caller, _ api.None) (out api.RecoveryCodes, err error) {
	dataKey, err := s.dataKey(tx, caller.OwnerID())
	if err != nil {
		return out, err
	}
	out.RecoveryCodes = newRecoveryCodes()
	return out, setRecoveryCodes(tx, caller.OwnerID(), dataKey, out.RecoveryCodes)
}

// SpareAfter returns a new recovery code if a call that has succeeded on this proof took the owner's last.
// The surface must show it. A failure here cannot undo the call, and leaves the spare to the next sign-in.
func (s *Service) SpareAfter(ctx context.Context, proof *ops.Proof) (spare ops.Secret) {
	if proof == nil || proof.Factor == nil || proof.Factor.ProvenOwner == "" || !isRecoveryCode(*proof.Factor) {
		return ""
	}
	ownerID := proof.Factor.ProvenOwner
	err := s.db.Write(ctx, func(tx *store.Tx) (err error) {
		_, spare, err = s.keepOneRecoveryCode(tx, ownerID)
		if err != nil || spare == "" {
			return err
		}
		return recordForOwner(tx, ownerID, "get_spare_recovery_code")
	})
	if err != nil {
		slog.Error("cannot make a spare recovery code", "error", err)
		return ""
	}
	return spare
}

func isRecoveryCode(answer ops.FactorAnswer) bool {
	return answer.Name == ops.CodeFactor && len(normalizeCode(answer.Answer)) > otp.DigitsSix.Length()
}

// keepOneRecoveryCode counts an owner's codes, and makes a spare if there is none. Without it,
// whoever signs in with their last one could never again replace a lost authenticator.
func (s *Service) keepOneRecoveryCode(tx *store.Tx, ownerID string) (left int, spare ops.Secret, err error) {
	left, err = store.Column[int](tx.Row(`SELECT count(*) FROM recovery_codes WHERE owner_id = $1`, ownerID))
	if err != nil || left > 0 {
		return left, "", err
	}
	dataKey, err := s.dataKey(tx, ownerID)
	if errors.Is(err, errLocked) {
		return 0, "", nil // a passkey signed in, and no code can be made without the password
	}
	if err != nil {
		return 0, "", err
	}
	codes := newRecoveryCodes()[:1]
	return 1, codes[0], setRecoveryCodes(tx, ownerID, dataKey, codes)
}

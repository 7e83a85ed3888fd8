package auth

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/audit"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

const (
	enrolmentLife = 15 * time.Minute
	maxEnrolments = 100
)

// enrolment waits in memory: its seed has no password to be sealed under yet.
type enrolment struct {
	api.Enrolment
	request   api.EnrolmentRequest
	expiresAt time.Time
}

var errNoEnrolment = ops.Errorf(ops.NotFound, "this enrolment has expired or was already used").
	WithHint("Start again from the terminal")

// BeginEnrolment makes a new owner's factors and the single-use secret that
// completes them. Only the local socket may reach it.
func (s *Service) BeginEnrolment(ctx context.Context, request api.EnrolmentRequest) (api.Enrolment, error) {
	o, err := store.Get(ctx, s.db, func(tx *store.Tx) (owner, error) { return enrolee(tx, request) })
	if err != nil {
		return api.Enrolment{}, err
	}
	otpauthURL, err := NewOTPAuthURL(o.name)
	if err != nil {
		return api.Enrolment{}, err
	}
	begun := api.Enrolment{Secret: ops.NewSecret("pfin_enrol_"), Name: o.name, OTPAuthURL: otpauthURL, RecoveryCodes: newRecoveryCodes()}

	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.db.Now()
	maps.DeleteFunc(s.enrolments, func(_ string, e enrolment) bool { return now.After(e.expiresAt) })
	if len(s.enrolments) >= maxEnrolments {
		return api.Enrolment{}, ops.TooSoon(enrolmentLife, "too many enrolments are waiting")
	}
	s.enrolments[begun.Secret.Digest()] = enrolment{begun, request, now.Add(enrolmentLife)}
	return begun, nil
}

// enrolee returns the owner that a request is for. A new one has no id yet.
func enrolee(tx *store.Tx, request api.EnrolmentRequest) (owner, error) {
	o, found, err := findOwner(tx, string(request.Name))
	switch {
	case err != nil:
		return o, err
	case found && !request.Reset:
		return o, ops.Errorf(ops.Conflict, "the owner %q is already enrolled", o.name).
			WithHint("Add another with --name NAME, or replace a lost password with: pfin owner init --reset")
	case !found && request.Reset:
		return o, ops.Errorf(ops.NotFound, "there is no such owner to reset").WithHint("Enrol one with: pfin owner init")
	}
	o.name = cmp.Or(o.name, string(request.Name), "owner")
	return o, nil
}

// Enrolment returns what is waiting under a secret.
func (s *Service) Enrolment(secret ops.Secret) (api.Enrolment, error) {
	waiting, err := s.waiting(secret, false)
	return waiting.Enrolment, err
}

func (s *Service) waiting(secret ops.Secret, take bool) (enrolment, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting, ok := s.enrolments[secret.Digest()]
	if !ok || s.db.Now().After(waiting.expiresAt) {
		return enrolment{}, errNoEnrolment
	}
	if take {
		delete(s.enrolments, secret.Digest())
	}
	return waiting, nil
}

// Enrol completes an enrolment. Its code only proves that the authenticator
// works and is not spent, so the same code can go on to approve a first grant.
func (s *Service) Enrol(ctx context.Context, answer api.EnrolmentAnswer) error {
	waiting, err := s.waiting(answer.Secret, false)
	if err != nil {
		return err
	}
	seed, err := seedOf(waiting.OTPAuthURL)
	if err != nil {
		return err
	}
	if _, ok := matchStep(seed, answer.Code, s.db.Now()); answer.Code != "" && !ok {
		return errNewCode
	}
	o, err := store.Get(ctx, s.db, func(tx *store.Tx) (owner, error) { return enrolee(tx, waiting.request) })
	if err != nil {
		return err
	}
	dataKey := newKey()
	o.id = cmp.Or(o.id, ops.NewID("owner"))
	if o.wrapped, err = s.wrap(ctx, dataKey, o.id, answer.Password); err != nil {
		return err
	}
	if _, err := s.waiting(answer.Secret, true); err != nil {
		return err
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		action, save := "enrol_owner", s.addOwner
		if waiting.request.Reset {
			action, save = "reset_owner", s.resetOwner
		}
		if _, err := enrolee(tx, waiting.request); err != nil {
			return err
		}
		if err := save(tx, o); err != nil {
			return err
		}
		audit.Record(tx, ops.Event{
			Actor: ops.Principal{Kind: ops.Person, Name: o.name, OwnerID: o.id}, Action: action, Effect: ops.Control, Outcome: ops.OutcomeOK,
		})
		return setFactors(tx, o.id, dataKey, seed, waiting.RecoveryCodes)
	})
	if err == nil {
		s.unlock(o.id, dataKey)
	}
	return err
}

func (s *Service) addOwner(tx *store.Tx, o owner) error {
	err := tx.Exec(`INSERT INTO owners (id, name, wrapped_key, sealed_totp, ordinal, created_at)
		VALUES ($1, $2, $3, '', (SELECT count(*) FROM owners), $4)`, o.id, o.name, store.JSON(o.wrapped), tx.Now)
	if err != nil {
		return err
	}
	return s.options.Welcome(tx, o.id)
}

// resetOwner keeps the records. The sealed secrets go with the old data key,
// and their copies under the key file too, or a reset would hand them over.
func (s *Service) resetOwner(tx *store.Tx, o owner) error {
	if err := setPassword(tx, o.id, o.wrapped); err != nil {
		return err
	}
	if err := s.setKeyFileUse(tx, o.id, false); err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM sealed_secrets WHERE owner_id = $1`, o.id); err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM guess_throttles WHERE substr(bucket, 1, length($1)) = $1`, o.id); err != nil {
		return err
	}
	return EndAllSessions(tx, o.id, "the owner's password was reset")
}

package auth

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/audit"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

// guardedByPassword are the operations that would hand over the data key, or what
// it seals. They would succeed on a service that an earlier sign-in has unlocked.
var guardedByPassword = []string{
	api.UnlockService.Name, api.UseKeyFile.Name, api.ChangePassword.Name, api.ReplaceAuthenticator.Name, api.ReplaceRecoveryCodes.Name,
}

// CheckProof checks the proof of a credential that has one: the owner's
// password, a factor's answer, or both.
func (s *Service) CheckProof(ctx context.Context, credential ops.Credential, purpose ops.Purpose) (Identity, error) {
	proof := *credential.Proof
	factor, err := s.factorOf(proof)
	if err != nil {
		return Identity{}, err
	}
	done, err := s.takeTurn(ctx)
	if err != nil {
		return Identity{}, err
	}
	defer done()
	ctx = context.WithoutCancel(ctx) // a counted guess is always settled

	o, counted, err := s.beginGuess(ctx, credential, factor)
	if err != nil {
		return Identity{}, err
	}
	dataKey, right := s.checkPassword(o, proof.Password, factor)
	spend := Spend(func(*store.Tx) error { return nil })
	err = s.db.Write(ctx, func(tx *store.Tx) (err error) {
		if right && factor != nil {
			spend, err = factor.Check(tx, Attempt{o.id, proof.Factor.Answer, purpose, func() key { return dataKey }})
			if err != nil && !errors.Is(err, ErrWrong) {
				return err
			}
			right = err == nil
		}
		if right {
			return counted.forgive(tx, proof.Kind())
		}
		recordWrongGuess(tx, o, counted.detail(credential.Source))
		return nil
	})
	if err != nil {
		return Identity{}, err
	}
	if !right {
		return Identity{}, wrongAnswerTo(factor)
	}
	if dataKey == nil && slices.Contains(guardedByPassword, purpose.Op) {
		return Identity{}, ops.Errorf(ops.Forbidden, "this needs the password, also beside a passkey")
	}
	if proof.Kind() == ops.Person && dataKey != nil {
		s.unlock(o.id, dataKey)
		proof.Factor.ProvenOwner = o.id
	}
	return o.identity(proof.Kind(), spend), nil
}

func wrongAnswerTo(factor Factor) error {
	if personal, ok := factor.(personalFactor); ok {
		return personal.wrong()
	}
	return ErrWrong
}

// claimedOwner returns the name that a proof gives, or else the one that its factor's answer points to.
func claimedOwner(tx *store.Tx, proof ops.Proof, factor Factor) (string, error) {
	personal, ok := factor.(personalFactor)
	if !ok || proof.Owner != "" {
		return proof.Owner, nil
	}
	name, err := personal.ownerOf(tx, proof.Factor.Answer)
	if errors.Is(err, store.ErrNoRows) {
		return "", nil
	}
	return name, err
}

// beginGuess counts a guess as wrong, and returns its owner. One who does not exist has no id.
func (s *Service) beginGuess(ctx context.Context, credential ops.Credential, factor Factor) (o owner, counted guess, err error) {
	err = s.db.Write(ctx, func(tx *store.Tx) (err error) {
		name, err := claimedOwner(tx, *credential.Proof, factor)
		if err != nil {
			return err
		}
		if o, _, err = findOwner(tx, name); err != nil {
			return err
		}
		counted, err = countGuess(tx, guessBucket(o.id, credential))
		return err
	})
	return o, counted, err
}

// checkPassword reports whether the password is right, or is left out beside a
// factor that needs none. It returns the data key that a right one unwraps.
func (s *Service) checkPassword(o owner, password ops.Secret, factor Factor) (dataKey key, right bool) {
	if password == "" && factor != nil && factor.VerifiesUser() {
		return nil, o.id != ""
	}
	if o.id == "" {
		o.wrapped.Cost = s.options.Cost // take as long as for a real owner
	}
	dataKey, err := o.wrapped.derive(password).open(o.wrapped.Sealed, o.id, purposeDataKey)
	return dataKey, err == nil
}

func recordWrongGuess(tx *store.Tx, o owner, detail map[string]string) {
	if o.id == "" {
		return // there is no log to put it in
	}
	stranger := ops.Principal{Kind: ops.Stranger, OwnerID: o.id}
	audit.Record(tx, ops.Event{Actor: stranger, Action: "sign_in", Outcome: string(ops.InvalidCredentials), Detail: detail})
}

// identity is the owner for one call. Confirming it spends the factor's
// answer, unless the password or the authenticator has changed since it was checked.
func (o owner) identity(kind ops.Kind, spend Spend) Identity {
	confirm := func(tx *store.Tx) error {
		current, _, err := findOwner(tx, o.name)
		if err != nil {
			return err
		}
		if !bytes.Equal(current.wrapped.Sealed, o.wrapped.Sealed) || !bytes.Equal(current.sealedTOTP, o.sealedTOTP) {
			return ErrWrong
		}
		return spend(tx)
	}
	who := ops.Principal{Kind: kind, Name: o.name, OwnerID: o.id}
	return Identity{Principal: who, Confirm: confirm, ConfirmReads: true, SingleUse: kind == ops.Person}
}

package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/pfin/pfin/auth"
	"github.com/pfin/pfin/client"
	"github.com/pfin/pfin/ops"
)

// interactive reports whether a person can answer questions.
func (a *app) interactive() bool { return !a.passwordStdin && term.IsTerminal(int(os.Stdin.Fd())) }

var errNobodyToAsk = ops.Errorf(ops.ReauthorizationRequired, "this needs the owner, and there is no terminal to ask in").
	WithHint("Run it in a terminal, or give the password and a code with --password-stdin")

// ask reads one answer: from the person, or the next line under --password-stdin.
func (a *app) ask(question string, hidden bool) (string, error) {
	if a.passwordStdin {
		return a.await(a.readLine)
	}
	if !a.interactive() {
		return "", errNobodyToAsk
	}
	fmt.Fprint(a.err, plain(question), " ")
	if !hidden {
		return a.await(a.readLine)
	}
	terminal := int(os.Stdin.Fd())
	if state, err := term.GetState(terminal); err == nil {
		defer func() { _ = term.Restore(terminal, state) }() // Ctrl-C would leave echo off
	}
	defer fmt.Fprintln(a.err)
	return a.await(func() (string, error) {
		text, err := term.ReadPassword(terminal)
		return string(text), err
	})
}

// await lets Ctrl-C end a blocked read.
func (a *app) await(read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-a.ctx.Done():
		return "", a.ctx.Err()
	}
}

// readLine returns nothing at the end of a script's input. A person's Ctrl-D is no answer, least of all a default yes.
func (a *app) readLine() (string, error) {
	line, tooLong, err := a.stdin.ReadLine()
	if tooLong {
		return "", usage("a line of standard input is longer than 4 KiB")
	}
	switch {
	case errors.Is(err, io.EOF) && a.passwordStdin:
		err = nil
	case errors.Is(err, io.EOF):
		fmt.Fprintln(a.err)
		err = errors.New("no answer was given")
	}
	return string(line), err
}

// askSecret insists on an answer.
func (a *app) askSecret(what string, hidden bool) (ops.Secret, error) {
	answer, err := a.ask(strings.ToUpper(what[:1])+what[1:]+":", hidden)
	if err == nil && answer == "" {
		err = usage("no %s was given", what)
		if a.passwordStdin {
			err = ops.Public(err).WithHint("--password-stdin reads the password and then a code, a line each")
		}
	}
	return ops.Secret(answer), err
}

func (a *app) askPerson(owner string, withCode bool) (person *client.Person, err error) {
	person = &client.Person{Owner: owner, KeepSpare: a.showSpareCode}
	person.Password, err = a.askSecret("password", true)
	if err == nil && withCode {
		person.Code, err = a.askSecret("authenticator code", false)
	}
	return person, err
}

func (a *app) askNewPassword() (ops.Secret, error) {
	for {
		password, err := a.askSecret("new password", true)
		if err != nil {
			return "", err
		}
		problem := auth.CheckNewPassword(password)
		if !a.interactive() {
			return password, problem
		}
		if problem == nil {
			again, err := a.askSecret("same password again", true)
			if err != nil || again == password {
				return password, err
			}
			problem = errors.New("the two passwords differ")
		}
		a.say("Not yet: %s.", problem)
	}
}

// confirm asks a question of yes or no. With nobody to ask, the answer is the default.
func (a *app) confirm(question string, byDefault bool) (bool, error) {
	if !a.interactive() {
		return byDefault, nil
	}
	choices := " [y/N]"
	if byDefault {
		choices = " [Y/n]"
	}
	for {
		answer, err := a.ask(question+choices, false)
		switch strings.ToLower(strings.TrimSpace(answer)) {
		case "":
			return byDefault && err == nil, err
		case "y", "yes":
			return true, nil
		case "n", "no":
			return false, nil
		}
	}
}

var errDeclined = errors.New("nothing was changed")

// insist goes on only with a yes: the person's, or --yes.
func (a *app) insist(yes bool, question string) error {
	if yes {
		return nil
	}
	if !a.interactive() {
		return usage("nothing was changed, since there is no terminal to ask in").WithHint("Add --yes to go ahead")
	}
	agreed, err := a.confirm(question, false)
	if err == nil && !agreed {
		return errDeclined
	}
	return err
}

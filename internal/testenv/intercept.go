package testenv

import (
	"net/http"
	"sync/atomic"
)

// Interceptor runs in place of a request to a stand-in. serve gives the usual answer.
type Interceptor func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter))

// Interception is the part of a stand-in that lets a test spoil its answers.
type Interception struct{ around atomic.Pointer[Interceptor] }

// Intercept sets what runs in place of each request, or nothing.
func (i *Interception) Intercept(around Interceptor) { i.around.Store(&around) }

// Answer hands a request to the interceptor, or without one to serve.
func (i *Interception) Answer(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
	if around := i.around.Load(); around != nil && *around != nil {
		(*around)(w, r, serve)
		return
	}
	serve(w)
}

// Package startup puts off the first garbage collection, which most commands then never need.
//
// It would otherwise come while the libraries are being initialized, and take a sixth of a command's time.
// Go initializes a package as soon as its imports allow, so this one must import no more than it does.
package startup

import "runtime/debug"

var usualPercent = debug.SetGCPercent(400)

// CollectAsUsual is for a process that will run for long, whose memory matters more than its start.
func CollectAsUsual() { debug.SetGCPercent(usualPercent) }

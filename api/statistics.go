package api

import "github.com/pfin/pfin/ops"

// statisticsOperations work on series and tables.
var statisticsOperations = []ops.Declaration{}

var statisticsPrompts = []Prompt{}

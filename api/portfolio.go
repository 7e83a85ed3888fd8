package api

import "github.com/pfin/pfin/ops"

var portfolioOperations = []ops.Declaration{}

var portfolioPrompts = []Prompt{}

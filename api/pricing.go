package api

import "github.com/pfin/pfin/ops"

// pricingOperations value instruments and companies.
var pricingOperations = []ops.Declaration{}

var pricingPrompts = []Prompt{}

package ops

import (
	"testing"

	"pgregory.net/rapid"
)

func TestNoQuickTestHidesAMatch(t *testing.T) {
	for _, shape := range credentialShapes() {
		matches := rapid.StringMatching(shape.pattern.String())
		for seed := range 200 {
			if text := matches.Example(seed); !shape.mayMatch(text) {
				t.Errorf("%q matches %s, and was passed over", text, shape.pattern)
			}
		}
	}
}

package bisect_test

import (
	"math"
	"testing"

	"github.com/pfin/pfin/quant/bisect"
)

func TestRoot(t *testing.T) {
	if root, ok := bisect.Root(math.Cos, 0, 3); !ok || math.Abs(root-math.Pi/2) > 1e-15 {
		t.Errorf("the root of cos is %v, %v", root, ok)
	}
	if root, ok := bisect.Root(math.Exp, -1, 1); ok {
		t.Errorf("exp has the root %v", root)
	}
	if root, ok := bisect.Root(math.Log, -1, 2); ok {
		t.Errorf("a search that met NaN gave %v", root)
	}
}

package randkernel

import (
	"reflect"
	"strings"
	"testing"
)

func TestASeedDecidesTheCase(t *testing.T) {
	for seed := range uint64(50) {
		config := Config{Features: All}
		if a, b := Generate(seed, config), Generate(seed, config); !reflect.DeepEqual(a, b) {
			t.Fatalf("seed %d gave two cases", seed)
		}
	}
}

func TestFeaturesAreSelectable(t *testing.T) {
	for word, feature := range map[string]Features{"goto": Gotos, "switch": Switches, "barrier": Barriers, "while": Loops,
		"atomic_": Atomics, "double": Doubles, "shuffle": Vectors, "noinline": Calls, "struct": Structs, "continue": Jumps,
		"enum": Idioms, "_half": Halves, "read_image": Images, "printf": Printing, "async_": Copies, "frexp": Maths, "_fetch_": Spaces} {
		seen := false
		for seed := uint64(0); seed < 200 && (!seen || seed < 8); seed++ {
			seen = seen || strings.Contains(Generate(seed, Config{Features: All}).Source, word)
			if strings.Contains(Generate(seed, Config{Features: All &^ feature}).Source, word) {
				t.Errorf("seed %d uses %s without its feature", seed, word)
			}
		}
		if !seen {
			t.Errorf("no kernel uses %s", word)
		}
	}
}

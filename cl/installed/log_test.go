package installed

import (
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler"
)

func TestLogFollowsLineDirectives(t *testing.T) {
	text := "#define N 1\n" + numbered(compiler.Source{Name: "a.cl", Text: "\ufeffone\ntwo\n#line 7 \"b\"\nseven\n"})
	log := "(): Warning: Function k is a kernel, so overriding noinline attribute.\n<kernel>:1:2: x\n<kernel>:4:5: y\n<kernel>:6:1: z\n<kernel>:99:1: w"
	if got, want := tidyLog(log, text), "<options>:1:2: x\na.cl:2:5: y\nb:7:1: z\n<kernel>:99:1: w\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

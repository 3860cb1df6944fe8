package driver

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestErrorsMatchTheirCodesAndCauses(t *testing.T) {
	inner := Errorf(INVALID_VALUE, "offset %d: %w", 3, io.EOF)
	outer := fmt.Errorf("reading: %w", Errorf(OUT_OF_HOST_MEMORY, "%w", inner))
	for _, want := range []error{INVALID_VALUE, OUT_OF_HOST_MEMORY, io.EOF} {
		if !errors.Is(outer, want) {
			t.Errorf("%v does not match %v", outer, want)
		}
	}
	for err, want := range map[error]Code{nil: SUCCESS, inner: INVALID_VALUE, outer: OUT_OF_HOST_MEMORY, io.EOF: OUT_OF_RESOURCES} {
		if got := CodeOf(err); got != want {
			t.Errorf("the code of %v is %v, not %v", err, got, want)
		}
	}
	if got := fmt.Sprint(outer, "; ", INVALID_VALUE, "; ", Code(-5000)); got != "reading: offset 3: EOF; CL_INVALID_VALUE; OpenCL error -5000" {
		t.Error(got)
	}
}

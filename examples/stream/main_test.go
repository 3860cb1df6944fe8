package main

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestChunksComeOutInOrder(t *testing.T) {
	for _, repeats := range []int{0, 1, 64, 333} {
		var out strings.Builder
		text := strings.Repeat("`az{ Quick fox. ", repeats)
		if err := stream(t.Context(), &out, strings.NewReader(text), 64); err != nil || out.String() != strings.ToUpper(text) {
			t.Errorf("%d repeats gave %q, %v", repeats, out.String(), err)
		}
	}
}

func TestAFailedWriteEndsTheStream(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	if err := stream(t.Context(), writer, strings.NewReader(strings.Repeat("x", 1000)), 8); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

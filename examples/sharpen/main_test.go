package main

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
)

func TestAnEdgeGetsSteeper(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	var encoded bytes.Buffer
	edge := &image.Gray{Pix: []byte{90, 90, 150, 150}, Stride: 4, Rect: image.Rect(0, 0, 4, 1)}
	if err := errors.Join(png.Encode(&encoded, edge), os.WriteFile(at("edge.png"), encoded.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}

	for _, test := range []struct {
		in, out   string
		amount    float64
		tolerance int
	}{{"edge.png", "sharp.png", 1, 0}, {"edge.png", "sharp.JPG", 1, 4}, {"sharp.JPG", "same.png", 0, 4}} {
		if err := run(at(test.in), at(test.out), test.amount); err != nil {
			t.Fatal(err)
		}
		picture, _, err := image.Decode(bytes.NewReader(cl.Must(os.ReadFile(at(test.out)))))
		if err != nil {
			t.Fatal(err)
		}
		for x, want := range []int{90, 70, 170, 150} {
			if got := int(color.GrayModel.Convert(picture.At(x, 0)).(color.Gray).Y); max(got-want, want-got) > test.tolerance {
				t.Errorf("%s: pixel %d is %d, want %d", test.out, x, got, want)
			}
		}
	}
	if run(at("edge.png"), at("edge.gif"), 1) == nil {
		t.Error("an unknown format was accepted")
	}
}

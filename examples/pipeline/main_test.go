package main

import (
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDrawsAndSavesThePicture(t *testing.T) {
	var out strings.Builder
	path := filepath.Join(t.TempDir(), "picture.png")
	if err := run(&out, path, 161, 90); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out.String(), "matches plain Go") {
		t.Errorf("it printed %q", out.String())
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	picture, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	brightness := func(x, y int) uint8 { return color.GrayModel.Convert(picture.At(x, y)).(color.Gray).Y }
	if corner, spiral := brightness(0, 0), brightness(57, 50); picture.Bounds().Dx() != 161 || corner > 60 || spiral < 150 {
		t.Errorf("a picture of %v has brightness %d in the corner and %d in a spiral", picture.Bounds(), corner, spiral)
	}
}

func TestVerifyNoticesAWrongPicture(t *testing.T) {
	bounds := image.Rect(0, 0, 32, 18)
	reference := image.NewRGBA(bounds)
	newPlainPainter(reference)()
	if verify(image.NewRGBA(bounds), reference) == nil {
		t.Error("a blank picture passed")
	}
}

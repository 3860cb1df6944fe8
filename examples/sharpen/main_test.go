package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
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

func unchanged(t *testing.T, file []byte) image.Image {
	in, out := filepath.Join(t.TempDir(), "in"), filepath.Join(t.TempDir(), "out.png")
	if err := errors.Join(os.WriteFile(in, file, 0o666), run(in, out, 0)); err != nil {
		t.Fatal(err)
	}
	return cl.Must(png.Decode(bytes.NewReader(cl.Must(os.ReadFile(out)))))
}

func TestSixteenBitsAreKept(t *testing.T) {
	var file bytes.Buffer
	if err := png.Encode(&file, &image.Gray16{Pix: []byte{0x12, 0x34}, Stride: 2, Rect: image.Rect(0, 0, 1, 1)}); err != nil {
		t.Fatal(err)
	}
	if red, _, _, _ := unchanged(t, file.Bytes()).At(0, 0).RGBA(); red != 0x1234 {
		t.Errorf("got %#x", red)
	}
}

func TestAPhotographComesOutUpright(t *testing.T) {
	stored := image.NewGray(image.Rect(0, 0, 3, 2))
	stored.Pix[0] = 255
	var asJPEG, asPNG bytes.Buffer
	if err := errors.Join(jpeg.Encode(&asJPEG, stored, &jpeg.Options{Quality: 100}), png.Encode(&asPNG, stored)); err != nil {
		t.Fatal(err)
	}
	const afterJPEGStart, afterPNGHeader = 2, 33
	for i, corner := range []image.Point{{0, 0}, {2, 0}, {2, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 2}, {0, 2}} {
		exif := "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(rune(i+1)) + "\x00\x00\x00\x00\x00\x00"
		chunk := binary.BigEndian.AppendUint32([]byte("\x00\x00\x00\x1aeXIf"+exif), crc32.ChecksumIEEE([]byte("eXIf"+exif)))
		for format, file := range map[string][]byte{
			"JPEG": slices.Insert(bytes.Clone(asJPEG.Bytes()), afterJPEGStart, []byte("\xff\xe1\x00\x22Exif\x00\x00"+exif)...),
			"PNG":  slices.Insert(bytes.Clone(asPNG.Bytes()), afterPNGHeader, chunk...),
		} {
			picture := unchanged(t, file)
			if red, _, _, _ := picture.At(corner.X, corner.Y).RGBA(); red < 0xf000 || picture.Bounds().Dx() != 3-i/4 {
				t.Errorf("orientation %d of a %s gives a picture of %v whose first pixel is not at %v", i+1, format, picture.Bounds(), corner)
			}
		}
	}
}

// Sharpen reads a PNG or JPEG file, sharpens it, and writes another, which has no metadata.
//
//	sharpen [-amount 1] in.jpg out.png
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/trefoil-cl/trefoil/cl"
)

const source = `
kernel void sharpen(write_only image2d_t dst, read_only image2d_t src, sampler_t edges, float amount, int orientation) {
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    float4 own = read_imagef(src, edges, p), around = 0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            around += read_imagef(src, edges, p + (int2)(x, y));
    int2 mirrored = get_image_dim(src) - 1 - p; // the result is stored upright
    if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8)
        p.x = mirrored.x;
    if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7)
        p.y = mirrored.y;
    write_imagef(dst, orientation >= 5 ? p.yx : p, (float4)(own.xyz + amount * (own.xyz - around.xyz / 9), own.w));
}`

func sharpen[Channel uint8 | uint16](ctx context.Context, picture image.Image, amount float64, orientation int) (image.Image, error) {
	dev, err := cl.Open()
	if err != nil {
		return nil, err
	}
	defer dev.Close()

	src, err := cl.FromImage[Channel](dev, picture)
	if err != nil {
		return nil, err
	}
	size := picture.Bounds().Size()
	upright := cl.Image2D(size.X, size.Y)
	if orientation >= 5 {
		upright = cl.Image2D(size.Y, size.X)
	}
	dst, err := cl.NewImage[Channel](dev, src.Format(), upright)
	if err != nil {
		return nil, err
	}
	q, kernel := dev.Queue(), cl.Must(dev.BuildKernel(source))
	if _, err := q.Launch(kernel, cl.Global(size.X, size.Y), dst, src, cl.Sampler{Addressing: cl.ClampToEdge}, amount, orientation); err != nil {
		return nil, err
	}
	return dst.ToImage(ctx, q)
}

func run(in, out string, amount float64) error {
	file, err := os.ReadFile(in)
	if err != nil {
		return err
	}
	picture, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return fmt.Errorf("%s is not a whole PNG or JPEG file: %w", in, err)
	}
	filter := sharpen[uint8]
	switch picture.(type) {
	case *image.Gray16, *image.RGBA64, *image.NRGBA64:
		filter = sharpen[uint16]
	}
	if picture, err = filter(context.Background(), picture, amount, orientation(file)); err != nil {
		return err
	}
	var encoded bytes.Buffer
	switch strings.ToLower(filepath.Ext(out)) {
	case ".png":
		err = png.Encode(&encoded, picture)
	case ".jpg", ".jpeg":
		err = jpeg.Encode(&encoded, picture, &jpeg.Options{Quality: 92})
	default:
		err = fmt.Errorf("%s: the name must end in .png, .jpg or .jpeg", out)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(out, encoded.Bytes(), 0o666)
}

func main() {
	log.SetFlags(0)
	amount := flag.Float64("amount", 1, "how much to sharpen")
	if flag.Parse(); flag.NArg() != 2 {
		log.Fatal("usage: sharpen [-amount 1] IN OUT")
	}
	if err := run(flag.Arg(0), flag.Arg(1), *amount); err != nil {
		log.Fatal(err)
	}
}

// Stream turns standard input to capitals through two buffers, so that one
// chunk is being transferred while the other is being worked on.
package main

import (
	"context"
	"errors"
	"io"
	"log"
	"os"

	"github.com/trefoil-cl/trefoil/cl"
	_ "github.com/trefoil-cl/trefoil/cl/installed" // so that a GPU is used where there is one
)

const source = `
kernel void capitals(global uchar *text) {
    uchar c = text[get_global_id(0)];
    text[get_global_id(0)] = c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
}`

// A slot holds one chunk on its way through.
type slot struct {
	host   []byte
	device *cl.Buffer[byte]
	free   cl.Event
}

func stream(ctx context.Context, dst io.Writer, src io.Reader, chunkSize int) error {
	dev, err := cl.Open()
	if err != nil {
		return err
	}
	defer dev.Close()
	q, capitals := cl.Must(dev.NewQueue(cl.OutOfOrder)), cl.Must(dev.BuildKernel(source))

	var slots [2]slot
	emitted := cl.Must(q.Marker())
	for i := range slots {
		slots[i] = slot{make([]byte, chunkSize), cl.Must(cl.NewBuffer[byte](dev, chunkSize)), emitted}
	}
	for i := 0; ; i++ {
		s := &slots[i%len(slots)]
		if err := s.free.Wait(ctx); err != nil {
			return err
		}
		n, err := io.ReadFull(src, s.host)
		chunk := s.host[:n]
		uploaded := cl.Must(s.device.Write(q, chunk))
		computed := cl.Must(q.After(uploaded).Launch(capitals, cl.Global(n), s.device))
		downloaded := cl.Must(s.device.Read(q.After(computed), chunk))
		// Waiting for the chunk before keeps the output in order.
		emitted = cl.Must(q.After(downloaded, emitted).Call(func() error {
			_, err := dst.Write(chunk)
			return err
		}))
		s.free = emitted
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return emitted.Wait(ctx)
		} else if err != nil {
			return errors.Join(err, emitted.Wait(ctx))
		}
	}
}

func main() {
	if err := stream(context.Background(), os.Stdout, os.Stdin, 1<<20); err != nil {
		log.Fatal(err)
	}
}

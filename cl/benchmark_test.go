package cl_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
)

// BenchmarkTransfer times plain slices to and from a buffer, as bench/yardstick/transfer.c does.
func BenchmarkTransfer(b *testing.B) {
	for _, mebibytes := range []int{1, 4, 8, 32, 256} {
		r, host := open(b), slices.Repeat([]byte{1}, mebibytes<<20)
		buffer := cl.Must(cl.Upload(r.Device, host))
		for i, transfer := range []func(*cl.Queue, []byte) (cl.Event, error){buffer.Write, buffer.Read} {
			b.Run(fmt.Sprintf("%s_%dMiB", [...]string{"write", "read"}[i], mebibytes), func(b *testing.B) {
				b.SetBytes(int64(len(host)))
				for b.Loop() {
					check(cl.Must(transfer(r.q, host)).Wait(background))
				}
			})
		}
	}
}

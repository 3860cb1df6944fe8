package cpu

import (
	"bufio"
	"fmt"
	"io"
	"sync"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/printf"
	"github.com/trefoil-cl/trefoil/internal/cpu/engine"
	"github.com/trefoil-cl/trefoil/internal/pages"
)

// printBufferSize is what one launch may print, in bytes of records. Only the pages used take memory.
const printBufferSize = 16 << 20

// printBuffer is an abi.PrintBuffer and its records, made at first use.
type printBuffer struct {
	region pages.Region
}

const printHeaderSize = int(unsafe.Sizeof(abi.PrintBuffer{}))

// printing keeps the output of launches apart, and spares writers from concurrent calls.
var printing sync.Mutex

func (b *printBuffer) header() *abi.PrintBuffer {
	return (*abi.PrintBuffer)(unsafe.Pointer(&b.region.Bytes[0]))
}

// open returns the address of the empty buffer.
func (b *printBuffer) open() (address uint64, err error) {
	if b.region.Bytes == nil {
		if b.region, err = pages.Allocate(printHeaderSize + printBufferSize); err != nil {
			return 0, err
		}
	}
	b.header().Capacity = printBufferSize
	return uint64(pages.Address(b.region.Bytes)), nil
}

// deliver writes what was printed, and empties the buffer.
func (b *printBuffer) deliver(output io.Writer, program *engine.Program) {
	used := b.header().Used.Swap(0)
	if used == 0 {
		return
	}
	records := b.region.Bytes[printHeaderSize:][:min(used, printBufferSize)]
	printing.Lock()
	defer printing.Unlock()
	// As in C, a stream that refuses the text does not fail the kernel.
	w := bufio.NewWriter(output)
	_ = printf.Format(records, program.String, w)
	if used > printBufferSize {
		fmt.Fprintf(w, "\n[the rest was lost: a launch can print %d bytes of arguments]\n", printBufferSize)
	}
	_ = w.Flush()
	clear(records)
}

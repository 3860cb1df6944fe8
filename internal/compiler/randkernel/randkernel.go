// Package randkernel makes random OpenCL C kernels with their launches, so that
// ways of running them can be compared byte for byte.
//
// Every kernel ends, and has one right result. Signed arithmetic cannot overflow,
// indexes are in range, and divisions and conversions are guarded. An item writes
// only elements of its own, barriers are in uniform control flow, atomic operations
// commute, and no NaN is looked into. Only the order of printed lines may vary. The
// shapes are those a vectoriser treats specially.
package randkernel

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

// Features is a set of things that a kernel may use.
type Features uint32

// The features. With none, a kernel assigns 32-bit integers and accesses memory contiguously.
const (
	Branches Features = 1 << iota // if, ?:, && and ||
	Loops
	Jumps // break, continue and return
	Switches
	Gotos // irreducible flow too
	NarrowInts
	Longs
	Floats
	Doubles
	Division
	Indexing // strided, reversed, clamped, divided, wrapping and arbitrary indexes
	Arrays   // private ones of one or two dimensions, and constant tables
	Structs  // nested, packed, copied, passed and returned; and unions
	Pointers
	Calls
	Dimensions // two or three, and offsets
	Idioms     // macros, enums, typedefs, designators, compound literals, statement expressions and the like
	Vectors
	Builtins // those with exact results, and shift counts that need reducing
	Maths    // more of them, of which some are exact only in that every target runs the same library
	Halves
	Images
	Printing
	Contraction
	Atomics
	Groups   // local sizes and ids
	Barriers // and local memory; implies Groups
	Copies   // asynchronous ones, in kernels with barriers
	Spaces   // OpenCL C 3.0: generic pointers, static variables and C11's atomics
	// Leavers lets an item return while others go on to a barrier. OpenCL
	// leaves that undefined; Trefoil counts the item as having arrived.
	Leavers
	// Collectives brings sub-groups, the collectives of work-groups, and groups that do not divide the
	// range. It implies Groups, rules out Gotos, and needs OpenCL C 2.0, so it is not among All.
	Collectives

	All = Leavers<<1 - 1
	// PlainC kernels are C, given the keywords, the unsigned type names and the global id and size functions.
	PlainC = Vectors - 1
)

// Config selects what kind of kernel to make.
type Config struct {
	Features   Features
	Statements int // about how many; 0 means 20
}

// Case is a kernel and its launch.
type Case struct {
	Source, Kernel string
	Options        string // for building
	Global, Offset []int  // one for each dimension
	Local          []int  // nil if any size will do
	Args           []Arg
}

// ArgKind says how an argument is passed.
type ArgKind uint8

// The kinds of argument.
const (
	Value  ArgKind = iota // Data itself
	Input                 // a buffer that holds Data
	Output                // a buffer that starts as Data, and is compared afterwards
	Local                 // len(Data) bytes of local memory
)

// Arg is an argument of the kernel.
type Arg struct {
	Name  string
	Kind  ArgKind
	Data  []byte
	Image *abi.Image // all but the address, if the buffer holds pixels
}

// Encode writes the argument at the start of slot, given where its memory is.
func (a Arg) Encode(slot []byte, address uint64) {
	var encoded any = abi.Buffer{Address: address, Size: uint64(len(a.Data))}
	switch {
	case a.Kind == Value:
		encoded = a.Data
	case a.Image != nil:
		image := *a.Image
		image.Address = address
		encoded = image
	}
	if _, err := binary.Encode(slot, binary.LittleEndian, encoded); err != nil {
		panic(err)
	}
}

// Generate makes the case for a seed. Each seed uses a part of the features allowed.
func Generate(seed uint64, config Config) Case {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), features: config.Features, budget: config.Statements}
	if g.budget <= 0 {
		g.budget = 20
	}
	// Leaving some features out makes those that remain meet more often.
	g.features &^= Features(g.Uint32() & g.Uint32())
	if config.Features&Collectives != 0 {
		g.features = g.features&^Gotos | Collectives | Groups
		g.subGroups = !g.oneIn(5)
	}
	g.out.Options = when(g.has(Spaces|Collectives), "-cl-std=CL3.0")
	g.chooseTypes()
	g.chooseLaunch()
	g.declareInputs()
	g.declareProgramScope()
	g.defineKernel()
	g.out.Source = g.text.String()
	return g.out
}

type generator struct {
	*rand.Rand
	features  Features
	subGroups bool // among the Collectives
	budget    int  // the statements still to make
	out       Case
	text      strings.Builder
	indent    int
	names     int

	scalars          []scalar
	vectors          []vector
	items, groupSize int
	tally            scalar // what atomic functions work on in global memory
	idType           string
	params           []string // of the kernel
	inputs           []buffer
	inputLength      int // a power of two
	table            buffer
	constants        []place
	record           *record // S
	picture, canvas  image
	helpers          []helper
}

func (g *generator) has(f Features) bool { return g.features&f != 0 }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// between is a number from low to high inclusive.
func (g *generator) between(low, high int) int { return low + g.IntN(high-low+1) }

func pick[T any](g *generator, list ...T) T { return list[g.IntN(len(list))] }

// when is text, or else nothing.
func when(wanted bool, text string) string {
	if wanted {
		return text
	}
	return ""
}

// option is one way to go on. It is taken in proportion to its weight, if it is possible.
type option[T any] struct {
	weight   int
	possible bool
	make     func() T
}

func choose[T any](g *generator, options []option[T]) T {
	var chosen func() T
	total := 0
	for _, o := range options {
		if !o.possible {
			continue
		}
		if total += o.weight; g.IntN(total) < o.weight {
			chosen = o.make
		}
	}
	return chosen()
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// line writes a line of source, indented by the braces around it.
func (g *generator) line(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if strings.HasPrefix(text, "}") {
		g.indent--
	}
	g.text.WriteString(strings.Repeat("    ", g.indent) + text + "\n")
	if strings.HasSuffix(text, "{") {
		g.indent++
	}
}

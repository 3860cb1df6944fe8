// Package builtin is OpenCL C's built-in library, kept as source text. It picks
// the overload that a call means and hands the front end that one function.
//
// # Templates
//
// In the .cl files, which source.go lists, a definition starts in the first column, with its whole
// signature on that line. A line that starts with @ sets the variables and flags
// for the definitions below it:
//
//	@ T=floats N=any
//	$T$N fabs($T$N x) { return __op_fabs(x); }
//
// A variable is one capital letter, and takes each word of its list in turn; a
// word may be empty, or name one of wordSets. $X stands for the word, in the
// function's name too. Some variables follow from others:
//
//	$I, $U  the signed and unsigned integers of T's size
//	$W      the integer twice as wide as T
//	$S      s if T is signed, else u
//	$B      the element type that comparing two $T$N gives
//	$L      N, but 1 for a scalar
//	$P      N, but 4 for 3
//	$C      the lanes of a coordinate in the image type G
//
// ${a|b} is b where T is double and a otherwise; ${a|b|c} is c where T is half.
// ${name} is a predefined macro, an offset in package abi, or the text of a line
// "=name text". Library text is never preprocessed, and its floating-point
// operations are never contracted.
//
// # Primitives
//
// Library text may also use __op_NAME for any lanewise operation of package ir, and the
// other names that parse/primitive.go and parse/collective.go read, such as __convert and __unlikely.
//
// # Flags
//
// The flags are since=VERSION; noinline; hints=n, which accepts and ignores up to
// n more integer arguments; each, which adds to a scalar function its vector
// forms, as one call for each component; halves, which adds half to T, as a call
// of the float form; and yields, for a name that programs often define themselves.
package builtin

import (
	"fmt"
	"strings"
	"sync"
)

// Instance is one concrete function. It is shared, and must not be changed.
type Instance struct {
	Name   string // unique to this overload; the name that Source defines
	Params []Type // the caller converts its arguments to these
	Result Type
	Source string // one function definition, with no macros or directives
	Yields bool   // to any function of the program that can take the arguments
}

// maxParams is the most that any built-in function takes.
const maxParams = 8

type call struct {
	name  string
	args  [maxParams]Type
	count int
}

var cache struct {
	sync.Mutex
	library *library
	byCall  map[call]*Instance
	byName  map[string]*Instance
}

// Has reports whether a program in the given version of OpenCL C (100 to 310)
// sees a built-in function of this name. Helpers, whose names begin with two
// underscores, are hidden from it, but Resolve finds them.
func Has(name string, version int) bool {
	if strings.HasPrefix(name, "__") {
		return false
	}
	cache.Lock()
	defer cache.Unlock()
	found := false
	index().visit(name, func(d *definition, _ *binding) {
		found = found || d.header.since <= version
	})
	return found
}

// Resolve picks the overload of name for arguments of these types. Calls that
// pick the same overload get the same pointer. The error is a sentence for the user.
func Resolve(name string, args []Type) (*Instance, error) {
	if len(args) > maxParams {
		return nil, fmt.Errorf("too many arguments in call to '%s'", name)
	}
	key := call{name: name, count: len(args)}
	copy(key.args[:], args)

	cache.Lock()
	defer cache.Unlock()
	if in := cache.byCall[key]; in != nil {
		return in, nil
	}
	c, err := choose(name, args)
	if err != nil {
		return nil, err
	}
	if cache.byCall == nil {
		cache.byCall, cache.byName = map[call]*Instance{}, map[string]*Instance{}
	}
	in := c.instantiate(name, len(args))
	if same := cache.byName[in.Name]; same != nil {
		in = same
	}
	cache.byCall[key], cache.byName[in.Name] = in, in
	return in, nil
}

// Table returns the declaration of a __constant array that library text uses.
func Table(name string) (source string, ok bool) {
	cache.Lock()
	defer cache.Unlock()
	if source, ok = index().text(name); !ok || !isTable(source) {
		return "", false
	}
	return source, true
}

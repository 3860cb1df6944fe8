package trace

import (
	"encoding/binary"
	"slices"
)

// A codec appends fields to its bytes, or takes them from there, so that each record lists its fields once.
type codec struct {
	bytes            []byte
	reading, damaged bool
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint32 | ~uint64
}

func number[T integer](c *codec, p *T) {
	*p = T(c.pass(uint64(*p)))
}

// pass reads zero for a field that an older writer did not know.
func (c *codec) pass(v uint64) uint64 {
	if !c.reading {
		n := len(c.bytes)
		if cap(c.bytes)-n < binary.MaxVarintLen64 {
			c.bytes = slices.Grow(c.bytes, binary.MaxVarintLen64)
		}
		c.bytes = c.bytes[:n+binary.PutUvarint(c.bytes[n:n+binary.MaxVarintLen64], v)] // unlike appending, it stores only a length
		return v
	}
	v, size := binary.Uvarint(c.bytes)
	if size < 0 {
		c.damaged, size = true, len(c.bytes)
	}
	c.bytes = c.bytes[size:]
	return v
}

// length passes the length of something whose elements take at least a byte each.
func (c *codec) length(n int) int {
	if number(c, &n); c.reading && uint(n) > uint(len(c.bytes)) {
		c.damaged = true
		return 0
	}
	return n
}

// list passes a slice's length, and returns it for the caller to pass the elements.
func list[T any](c *codec, p *[]T) int {
	n := c.length(len(*p))
	if c.reading && n > 0 {
		*p = make([]T, n)
	}
	return n
}

func numbers[T integer](c *codec, p *[]T) {
	for i := range list(c, p) {
		number(c, &(*p)[i])
	}
}

func (c *codec) text(p *string) {
	if n := c.length(len(*p)); c.reading {
		*p, c.bytes = string(c.bytes[:n]), c.bytes[n:]
	} else {
		c.bytes = append(c.bytes, *p...)
	}
}

func (c *codec) flag(p *bool) {
	n := 0
	if *p {
		n = 1
	}
	number(c, &n)
	*p = n != 0
}

package codegen

import "encoding/binary"

// Pool collects the constants that follow the code.
type Pool struct {
	Bytes []byte
	known map[poolEntry]int32
	// Each size has a line of its own to fill, so that alignment wastes little.
	next [FrameAlign + 1]int32
}

type poolEntry struct {
	bits [8]uint64
	size int
}

// Reset empties the pool.
func (p *Pool) Reset() {
	clear(p.known)
	*p = Pool{Bytes: p.Bytes[:0], known: p.known}
}

// Offset places the first size bytes of a constant, a power of two, at a multiple of size.
func (p *Pool) Offset(c *Constant, size int) int32 {
	key := poolEntry{c.Bits, size}
	at, ok := p.known[key]
	if ok {
		return at
	}
	var line [FrameAlign]byte
	if at = p.next[size]; at%FrameAlign == 0 {
		at = int32(len(p.Bytes))
		p.Bytes = append(p.Bytes, line[:]...)
	}
	for i, w := range c.Bits {
		binary.LittleEndian.PutUint64(line[8*i:], w)
	}
	copy(p.Bytes[at:], line[:size])
	if p.known == nil {
		p.known = map[poolEntry]int32{}
	}
	p.known[key], p.next[size] = at, at+int32(size)
	return at
}

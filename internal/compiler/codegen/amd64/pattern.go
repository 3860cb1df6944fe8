package amd64

// blockBytes is the size of the blocks within which most shuffles work.
const blockBytes = 16

const anyByte = -1

// pattern describes a shuffle of two registers byte by byte, so that each
// instruction is matched once whatever the type of the lanes.
type pattern struct {
	size int
	from [64]int8 // an index into both sources joined, or anyByte
}

func anyPattern(size int) *pattern {
	p := &pattern{size: size}
	for i := range p.from {
		p.from[i] = anyByte
	}
	return p
}

// set moves a lane of some size.
func (p *pattern) set(to, from, size int) {
	for i := range size {
		p.from[to*size+i] = int8(from*size + i)
	}
}

// each yields the bytes that matter, and where they come from.
func (p *pattern) each(yield func(to, from int) bool) {
	for to, from := range p.from[:p.size] {
		if from != anyByte && !yield(to, int(from)) {
			return
		}
	}
}

// is reports whether every byte that matters comes from where a rule says.
func (p *pattern) is(rule func(to int) int) bool {
	for to, from := range p.each {
		if from != rule(to) {
			return false
		}
	}
	return true
}

// local reports whether each byte stays within its aligned unit, whichever source it is from.
func (p *pattern) local(unit int) bool {
	for to, from := range p.each {
		if (to^from)&(p.size-1) >= unit {
			return false
		}
	}
	return true
}

// lanes gives the pattern in lanes of a size, if it moves only whole ones.
func (p *pattern) lanes(size int) (lanes [64]int8, ok bool) {
	lanes = anyPattern(0).from
	shift := log2(size)
	for to, from := range p.each {
		lane := &lanes[to>>shift]
		if (to^from)&(size-1) != 0 || *lane != anyByte && int(*lane) != from>>shift {
			return lanes, false
		}
		*lane = int8(from >> shift)
	}
	return lanes, true
}

// widest returns the largest lanes, of up to 8 bytes, that the pattern moves.
func (p *pattern) widest() (lanes [64]int8, size int) {
	for size = 8; ; size /= 2 {
		if lanes, ok := p.lanes(size); ok {
			return lanes, size
		}
	}
}

// repeated returns what a local pattern does to one block, if it does the same to all.
func (p *pattern) repeated() (*pattern, bool) {
	one := anyPattern(blockBytes)
	for to, from := range p.each {
		at, source := &one.from[to%blockBytes], int8(from%blockBytes+int(bit(from >= p.size))*blockBytes)
		if *at != anyByte && *at != source {
			return one, false
		}
		*at = source
	}
	return one, true
}

// only returns the part of the pattern that reads one source, as if that were the first.
func (p *pattern) only(source int) (part *pattern, used bool) {
	part = anyPattern(p.size)
	for to, from := range p.each {
		if (from >= p.size) == (source == 1) {
			part.from[to], used = int8(from&(p.size-1)), true
		}
	}
	return part, used
}

// swapped is the pattern with its sources exchanged.
func (p *pattern) swapped() *pattern {
	q := *p
	for to, from := range p.each {
		q.from[to] = int8(from ^ p.size)
	}
	return &q
}

// selectors packs the low two bits of four lane numbers into an immediate.
func selectors(lanes *[64]int8) int {
	return int(lanes[0]&3) | int(lanes[1]&3)<<2 | int(lanes[2]&3)<<4 | int(uint8(lanes[3]&3))<<6
}

// fromEach reports whether the first half of n lanes is from the first source, and the rest from the second.
func fromEach(lanes *[64]int8, n int) bool {
	for i, lane := range lanes[:n] {
		if lane != anyByte && (int(lane) >= n) != (i >= n/2) {
			return false
		}
	}
	return true
}

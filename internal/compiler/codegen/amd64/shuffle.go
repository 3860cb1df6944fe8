package amd64

// A shuffle is matched against single instructions first, those that need no
// table before those that do. What is left is cut into simpler shuffles: one
// within 16-byte blocks and one across them, or one for each source and a blend.

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

func (l *lowering) shuffleLanes(t ir.Type, x, y ir.Value, lanes []uint64) vreg {
	from, laneSize := l.IR.Type(x), t.Kind().Size()
	p := anyPattern(int(max(sizeOf(t), sizeOf(from))))
	sources := [2]ir.Value{x, y}
	if r := l.loadBlocks(t, sources, lanes); r != 0 {
		return r
	}
	if r := l.loadRepeated(t, x, lanes); r != 0 {
		return r
	}
	if r := l.spreadLoadedBlock(t, x, lanes); r != 0 {
		return r
	}
	var regs [2]vreg
	for i, lane := range lanes {
		if lane == ir.AnyLane {
			continue
		}
		source := int(lane) / from.Lanes()
		if l.IR.Op(sources[source]) != ir.OpUndef {
			source &= int(bit(x != y))
			regs[source] = l.Use(sources[source])
			p.set(i, source*p.size/laneSize+int(lane)%from.Lanes(), laneSize)
		}
	}
	if regs == [2]vreg{} {
		return l.Repeated(t, 0)
	}
	if r := l.shuffleChunks(regs, p, int(sizeOf(t))); r != 0 {
		return r
	}
	return l.shuffle(regs[0], regs[1], p)
}

// loadRepeated reads again the one word of a load that fills a shuffle, which spares the shuffle unit, or returns 0.
func (l *lowering) loadRepeated(t ir.Type, x ir.Value, lanes []uint64) vreg {
	size := t.Kind().Size()
	if size < 4 || !l.Repeatable(x) || lanes[0] >= uint64(l.IR.Type(x).Lanes()) || slices.Min(lanes) != slices.Max(lanes) {
		return 0
	}
	return l.at(inst{Op: vpbroadcast[width(t.Kind())], Size: sizeOf(t), Def: l.NewFor(t), Disp: int32(int(lanes[0]) * size)}, l.IR.Arg(x, 0))
}

// loadBlocks reads a block of each of two loads again, which spares the shuffle unit, or returns 0.
func (l *lowering) loadBlocks(t ir.Type, sources [2]ir.Value, lanes []uint64) vreg {
	if l.evex || t.Size() != 2*blockBytes || l.IR.Type(sources[0]) != t || sources[0] == sources[1] {
		return 0
	}
	half := uint64(len(lanes) / 2)
	for i, lane := range lanes {
		if lane == ir.AnyLane || lanes[uint64(i)/half*half]&^(half-1)+uint64(i)%half != lane {
			return 0
		}
	}
	for i, v := range sources {
		for l.IR.Op(v) == ir.OpBitcast {
			v = l.IR.Arg(v, 0)
		}
		if sources[i] = v; !l.Repeatable(v) || l.Uses(v) > 2 {
			return 0
		}
	}
	place := func(block uint64) (p ir.Value, offset int32) {
		return l.IR.Arg(sources[block/2], 0), int32(block % 2 * blockBytes)
	}
	p, offset := place(lanes[0] / half)
	low := l.at(l.loading(bytesOf(blockBytes), offset), p)
	in := l.start(vinsert128, t, sizeOf(t))
	p, in.Disp = place(lanes[half] / half)
	in.Use[codegen.SrcA], in.Imm = low, 1
	l.address(&in, 1, p)
	return l.Add(in)
}

// shuffleChunks narrows a shuffle with a small result that reads only one or two
// pieces of that size. With AVX-512 a second piece is not worth fetching.
func (l *lowering) shuffleChunks(sources [2]vreg, p *pattern, size int) vreg {
	if size == p.size {
		return 0
	}
	narrow, pieces := anyPattern(size), make([]int, 0, 2)
	for to, from := range p.each {
		piece, which := from/size, 0
		for which < len(pieces) && pieces[which] != piece {
			which++
		}
		if which == len(pieces) {
			if which == 2 || which == 1 && l.evex {
				return 0
			}
			pieces = append(pieces, piece)
		}
		narrow.from[to] = int8(which*size + from%size)
	}
	var regs [2]vreg
	for i, piece := range pieces {
		each := p.size / size
		regs[i] = l.chunk(sources[piece/each], p.size, size, piece%each)
	}
	return l.shuffle(regs[0], regs[1], narrow)
}

func (l *lowering) shuffle(x, y vreg, p *pattern) vreg {
	first, usesX := p.only(0)
	second, usesY := p.only(1)
	switch {
	case !usesY:
		return l.shuffleOne(x, p)
	case !usesX:
		return l.shuffleOne(y, second)
	case p.local(1):
		return l.blendBytes(x, y, p)
	}
	if r := l.shuffleTwo(x, y, p); r != 0 {
		return r
	}
	if r := l.shuffleTwo(y, x, p.swapped()); r != 0 {
		return r
	}
	t := bytesOf(p.size)
	lanes, size := p.widest()
	switch local := p.local(blockBytes); {
	case l.evex && (size > 2 || size == 2 && !local):
		return l.apply(vpermt2[log2(size)], t, x, l.table(&lanes, size, p.size), y)
	case local && size < 4:
		return l.apply(vpor[2], t, l.shuffleBytes(x, first), l.shuffleBytes(y, second))
	case !local:
		if r := l.shuffleAcross(x, y, p); r != 0 {
			return r
		}
	}
	mix := anyPattern(p.size)
	for to, from := range p.each {
		mix.from[to] = int8(to + from&p.size)
	}
	return l.blendBytes(l.shuffleOne(x, first), l.shuffleOne(y, second), mix)
}

// table is a constant that holds lane numbers.
func (l *lowering) table(lanes *[64]int8, laneSize, size int) vreg {
	var words [64]uint64
	n := size / laneSize
	for i, lane := range lanes[:n] {
		words[i] = uint64(lane)
	}
	return l.Lanes(ir.IntOfSize(laneSize).Vector(n), words[:n])
}

// shuffleBytes does a local shuffle, and makes the bytes that do not matter zero.
func (l *lowering) shuffleBytes(x vreg, p *pattern) vreg {
	return l.apply(vpshufb, bytesOf(p.size), x, l.table(&p.from, 1, p.size))
}

func (l *lowering) shuffleOne(x vreg, p *pattern) vreg {
	if p.local(1) {
		return x
	}
	t := bytesOf(p.size)
	lanes, size := p.widest()
	if p.local(blockBytes) {
		one, same := p.repeated()
		if dwords, ok := one.lanes(4); ok && same {
			return l.applyImm(vpshufd, t, selectors(&dwords), x)
		}
		return l.shuffleBytes(x, p)
	}
	blocks, whole := p.lanes(blockBytes)
	switch {
	case p.is(func(to int) int { return to % size }):
		return l.apply(vpbroadcast[log2(size)], t, x)
	case p.size == 32 && size == 8:
		return l.applyImm(vpermqImm, t, selectors(&lanes), x)
	case whole:
		return l.applyImm(vshufi64x2, t, selectors(&blocks), x, x)
	case size >= 4 || size == 2 && l.evex:
		return l.apply(vperm[log2(size)], t, l.table(&lanes, size, p.size), x)
	}
	if r := l.shuffleAcross(x, 0, p); r != 0 {
		return r
	}
	local := anyPattern(p.size)
	for to, from := range p.each {
		local.from[to] = int8(to&blockBytes + from%blockBytes + (to^from)&blockBytes*2)
	}
	return l.shuffle(x, l.applyImm(vpermqImm, t, 0b01_00_11_10, x), local)
}

// shuffleTwo returns one instruction that needs no table and takes its sources in this order, or 0.
func (l *lowering) shuffleTwo(x, y vreg, p *pattern) vreg {
	t := bytesOf(p.size)
	if p.local(blockBytes) {
		if one, same := p.repeated(); same {
			return l.shuffleInBlocks(x, y, t, one)
		}
		return 0
	}
	blocks, whole := p.lanes(blockBytes)
	switch {
	case p.is(func(to int) int { return to + to&(p.size/2) }):
		return l.applyImm([...]op{vinsert128, vinsert256}[p.size/64], t, 1, x, y)
	case whole && !l.evex:
		return l.applyImm(vperm2i128, t, int(blocks[0]&3|blocks[1]&3<<4), x, y)
	case whole && p.size == 64 && fromEach(&blocks, 4):
		return l.applyImm(vshufi64x2, t, selectors(&blocks), x, y)
	}
	if n := p.rotation(); l.evex && n%4 == 0 {
		return l.applyImm(valignd, t, n/4, y, x)
	}
	return 0
}

// rotation returns n if the pattern takes the bytes from n on, and otherwise -1.
func (p *pattern) rotation() int {
	for first, from := range p.each {
		if n := from - first; n > 0 && n < p.size && p.is(func(to int) int { return to + n }) {
			return n
		}
		break
	}
	return -1
}

func (l *lowering) shuffleInBlocks(x, y vreg, t ir.Type, one *pattern) vreg {
	for w := range vpunpckl {
		for half, family := range [...]*bySize{&vpunpckl, &vpunpckh} {
			if one.is(func(to int) int { return to>>w&1*blockBytes + half*8 + to>>(w+1)<<w + to&(1<<w-1) }) {
				return l.apply(family[w], t, x, y)
			}
		}
	}
	if dwords, ok := one.lanes(4); ok && fromEach(&dwords, 4) {
		return l.applyImm(vshufps, t, selectors(&dwords), x, y)
	}
	if n := one.rotation(); n > 0 {
		return l.applyImm(vpalignr, t, n, y, x)
	}
	return 0
}

// blendBytes does a shuffle in which no byte changes place.
func (l *lowering) blendBytes(x, y vreg, p *pattern) vreg {
	t := bytesOf(p.size)
	lanes, size := p.widest()
	if size == 8 {
		lanes, _ = p.lanes(4)
		size = 4
	}
	n, chosen := p.size/size, uint64(0)
	for i, lane := range lanes[:n] {
		chosen |= uint64(bit(int(lane) >= n)) << i
		lanes[i] = -int8(chosen >> i & 1)
	}
	switch {
	case l.evex:
		in := l.start(vpblendm[log2(size)], t, uint8(p.size))
		in.Use[codegen.Guard] = l.Const(codegen.Constant{Class: codegen.Mask, Bits: [8]uint64{chosen}})
		return l.on(in, x, y)
	case size == 4:
		return l.applyImm(vpblendd, t, int(chosen), x, y)
	}
	return l.apply(vpblendvb, t, x, y, l.table(&lanes, size, p.size))
}

// shuffleAcross cuts up a shuffle that crosses blocks. With AVX2 it may return 0.
func (l *lowering) shuffleAcross(x, y vreg, p *pattern) vreg {
	if local, quads, ok := p.byQuads(); ok {
		return l.shuffleOne(l.shuffle(x, y, local), quads)
	}
	if !l.evex {
		return l.shuffleBlockwise(x, y, p)
	}
	// Words can go anywhere, so fetch the one that holds each even byte, and each odd one.
	words, local := [2]*pattern{anyPattern(p.size), anyPattern(p.size)}, anyPattern(p.size)
	for to, from := range p.each {
		words[to&1].set(to/2, from/2, 2)
		local.from[to] = int8(to&1*p.size + to&^1 + from&1)
	}
	return l.shuffle(l.shuffle(x, y, words[0]), l.shuffle(x, y, words[1]), local)
}

// byQuads splits a pattern into a local one and then a move of 8-byte lanes. That
// works if each of those reads one block position, and no position serves more than two.
func (p *pattern) byQuads() (local, quads *pattern, ok bool) {
	local, quads = anyPattern(p.size), anyPattern(p.size)
	var filled [4]int
	for to, from := range p.each {
		block, quad := from&(p.size-1)/blockBytes, to/8
		if quads.from[quad*8] == anyByte {
			if filled[block]++; filled[block] > 2 {
				return nil, nil, false
			}
			quads.set(quad, 2*block+filled[block]-1, 8)
		}
		at := int(quads.from[to])
		if at/blockBytes != block {
			return nil, nil, false
		}
		local.from[at] = int8(from)
	}
	return local, quads, true
}

// shuffleBlockwise makes each half of a 32-byte result by a local shuffle, if
// each reads one block position, as an interleaving does. Otherwise it returns 0.
func (l *lowering) shuffleBlockwise(x, y vreg, p *pattern) vreg {
	blocks := [2]int{-1, -1}
	for to, from := range p.each {
		block := &blocks[to/blockBytes]
		if *block >= 0 && *block != from&blockBytes {
			return 0
		}
		*block = from & blockBytes
	}
	var halves [2]vreg
	for i, block := range blocks {
		local := anyPattern(blockBytes + max(block, 0))
		for to, from := range p.each {
			if to/blockBytes == i {
				local.from[block+to%blockBytes] = int8(from%p.size + from/p.size*local.size)
			}
		}
		halves[i] = x
		if block >= 0 {
			halves[i] = l.shuffle(x, y, local)
		}
	}
	if t := bytesOf(p.size); blocks[0] > 0 || blocks[1] > 0 {
		return l.applyImm(vperm2i128, t, int(bit(blocks[0] > 0)|(2+bit(blocks[1] > 0))<<4), halves[0], halves[1])
	}
	return l.applyImm(vinsert128, bytesOf(p.size), 1, halves[0], halves[1])
}

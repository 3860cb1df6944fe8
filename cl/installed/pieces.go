package installed

import (
	"cmp"
	"errors"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// A chain sends one command as several, each after the one before. Its user holds the queue's lock.
type chain struct {
	queue      *queue
	properties uint64
	last       uintptr // an event
}

// send makes an event for the piece only if order or the caller needs one.
func (c *chain) send(piece *command, wanted bool, send func(result uintptr) error) error {
	q := c.queue
	q.issuing, q.issuing.properties = *piece, c.properties
	var result uintptr
	if wanted || c.properties&outOfOrder != 0 {
		result = address(&q.result)
	}
	if err := send(result); err != nil {
		return err
	}
	c.release()
	if q.waits = q.waits[:0]; result != 0 {
		c.last, q.waits = q.result, append(q.waits, q.result)
	}
	return nil
}

func (c *chain) release() {
	if c.last != 0 {
		c.queue.context.do(clReleaseEvent, c.last)
		c.last = 0
	}
}

// end stores at result an event for the whole, unless there has been an error.
func (c *chain) end(result uintptr, err error) error {
	q := c.queue
	defer c.release()
	if err == nil && result != 0 {
		q.issuing = command{kind: driver.COMMAND_MARKER, properties: c.properties}
		err = q.send(result)
	}
	if err != nil { // no event will keep the pieces' slices
		q.context.do(clFinish, q.lane)
	}
	return err
}

var rowKinds = map[uint32]uint32{
	driver.COMMAND_READ_BUFFER_RECT: driver.COMMAND_READ_BUFFER, driver.COMMAND_WRITE_BUFFER_RECT: driver.COMMAND_WRITE_BUFFER,
	driver.COMMAND_COPY_BUFFER_RECT: driver.COMMAND_COPY_BUFFER,
}

// misjudged reports whether a driver has refused a rectangle, which the twins found valid.
// NVIDIA's wants the last row and slice to be whole, and PoCL only estimates overlap.
func misjudged(kind uint32, err error) bool {
	return err != nil && rowKinds[kind] != 0 && (errors.Is(err, driver.INVALID_VALUE) || errors.Is(err, driver.MEM_COPY_OVERLAP))
}

// sendWhole is send, but makes up for a driver that misjudges a rectangle.
func (q *queue) sendWhole(result uintptr) error {
	if err := q.send(result); !misjudged(q.issuing.kind, err) {
		return err
	}
	rect := q.issuing
	for _, pitch := range []*driver.Pitch{&rect.from.Pitch, &rect.to.Pitch} {
		pitch.Row = cmp.Or(pitch.Row, rect.region[0])
		pitch.Slice = cmp.Or(pitch.Slice, pitch.Row*rect.region[1])
	}
	c := chain{queue: q, properties: rect.properties}
	return c.end(result, c.sendHalves(rect))
}

// sendHalves cuts a rectangle until the driver takes the pieces, or they are rows.
func (c *chain) sendHalves(rect command) error {
	d := 2
	if rect.region[d] == 1 {
		d = 1
	}
	if rect.region[d] == 1 {
		return c.send(rect.asRow(), false, c.queue.send)
	}
	halves, cut := [2]command{rect, rect}, rect.region[d]/2
	halves[0].region[d] = cut
	halves[1].region[d] -= cut
	halves[1].from.Origin[d] += cut
	halves[1].to.Origin[d] += cut
	for _, half := range halves {
		err := c.send(&half, false, c.queue.send)
		if misjudged(half.kind, err) {
			err = c.sendHalves(half)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// asRow returns the plain transfer for a rectangle of one row.
func (c command) asRow() *command {
	for _, r := range []*driver.Rect{&c.from, &c.to} {
		*r = at(r.Origin[0] + r.Origin[1]*r.Pitch.Row + r.Origin[2]*r.Pitch.Slice)
	}
	switch c.kind = rowKinds[c.kind]; c.kind {
	case driver.COMMAND_READ_BUFFER:
		c.host = unsafe.Add(c.host, c.to.Origin[0])
	case driver.COMMAND_WRITE_BUFFER:
		c.host = unsafe.Add(c.host, c.from.Origin[0])
	}
	return &c
}

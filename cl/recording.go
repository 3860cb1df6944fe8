package cl

import "github.com/trefoil-cl/trefoil/internal/driver"

// Recording is a sequence of commands that has been checked and planned once, to be replayed
// any number of times. It keeps the buffers, images and slices of its commands alive.
type Recording struct {
	recording *handle
	queue     *Queue
	length    int
}

var (
	recordingClass = &class{"recording", driver.INVALID_COMMAND_BUFFER_KHR}
	errNoReplay    = driver.Errorf(driver.INVALID_OPERATION, "the device's driver cannot record and replay")
)

// Record calls commands with a queue that records what it is given instead of
// running it. That queue takes launches, transfers, markers and barriers, without
// dependencies, and returns the zero Event for each.
func (q *Queue) Record(commands func(q *Queue) error) (*Recording, error) {
	recording, err := q.record("Record", commands)
	if err != nil {
		return nil, err
	}
	return &Recording{newHandle(recording, recordingClass), q, recording.Len()}, nil
}

func (q *Queue) record(op string, commands func(q *Queue) error) (driver.Recording, error) {
	if err := q.acquire(); err != nil {
		return nil, failure(op, err)
	}
	defer q.queue.release()
	replayer, ok := q.queue.object.(driver.Replayer)
	if !ok {
		return nil, failure(op, errNoReplay)
	}
	recording, err := replayer.Record()
	if err != nil {
		return nil, failure(op, err)
	}
	recording.Recorder().Retain()
	recorder := &Queue{queue: newHandle(recording.Recorder(), queueClass), device: q.device, noEvents: true}
	defer recorder.Close()
	if err = commands(recorder); err == nil {
		err = failure(op, recording.Finalize())
	}
	if err != nil {
		recording.Release()
		return nil, err
	}
	return recording, nil
}

// Len is the number of commands, which are numbered from zero.
func (r *Recording) Len() int { return r.length }

// Replace records commands in place of as many from number first on, which is how
// to change arguments between replays. Replays that are already enqueued are not
// affected. The queue that made the recording must still be open.
func (r *Recording) Replace(first int, commands func(q *Queue) error) error {
	replacement, err := r.queue.record("Replace", commands)
	if err != nil {
		return err
	}
	defer replacement.Release()
	_, err = with(r.recording, "Replace", func(recording driver.Recording) (struct{}, error) {
		return struct{}{}, recording.Replace(first, replacement)
	})
	return err
}

// Close closes the recording. Its pending replays still run.
func (r *Recording) Close() error { return r.recording.close() }

// Replay enqueues one command that runs those of r in order, and stops at the first to fail.
func (q *Queue) Replay(r *Recording) (Event, error) {
	c := q.begin("Replay")
	if r == nil {
		c.fail(recordingClass.isNil())
		return c.refuse()
	}
	recording, _ := c.hold(r.recording).(driver.Recording)
	replayer, ok := c.queue.(driver.Replayer)
	if !ok {
		c.fail(errNoReplay)
	}
	if c.err != nil {
		return c.refuse()
	}
	return c.end(replayer.Replay(recording, c.order))
}

package sanitize

import (
	"sort"

	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
)

// Time is counted in turns. An interval, the time between two barriers, has a turn
// for each item of its group, and the intervals of all groups follow each other.
// So two comparisons tell whether a past access was in another group or in this
// interval, the only ways for it to be unordered, and division finds its item.
//
// A barrier of a sub-group starts a new round of turns within the interval. Sub-groups
// run one after another, so what it orders before the present is again one stretch of time.

// A stamp is an access: its turn, and below that the number of its site. Zero is none.
type stamp uint64

const (
	siteBits = 20
	maxSites = 1 << siteBits
	oneTurn  = stamp(maxSites)
)

func (s stamp) site() int { return int(s % oneTurn) }

// clock holds stamps with no site.
type clock struct {
	turn, interval, group stamp   // the present, and the starts of its interval and group
	groups                []stamp // the start of each so far

	round                 stamp  // the start of the present one
	subGroup              uint64 // one more than the number of the one that is running
	subGroupStart, synced stamp  // its first turn in this interval, and the time from that to its latest barrier

	// A group that fences and then performs an atomic operation publishes what it
	// has done to every group that performs one later. Locks and counters work so.
	fenced, subscribed bool          // in this group
	published          map[int]stamp // by group: its accesses before this
	// Likewise between the items of a group, in local memory.
	subscriber, publishedLocally stamp
}

func (m *monitor) groupSize() uint64 {
	return m.launch.Local[0] * m.launch.Local[1] * m.launch.Local[2]
}

// Enter implements interp.Monitor.
func (m *monitor) Enter(id *[3]uint64, subGroup, private uint64) {
	size := &m.launch.Local
	m.turn, m.private = m.round+stamp((id[2]*size[1]+id[1])*size[0]+id[0])*oneTurn, private
	if m.subGroup != subGroup+1 {
		m.subGroup, m.subGroupStart, m.synced = subGroup+1, m.turn, 0
	}
}

// Sync implements interp.Monitor.
func (m *monitor) Sync(site, absent int) {
	if absent > 0 {
		m.splitsSubGroup(site, absent)
	}
	m.round += stamp(m.groupSize()) * oneTurn
	m.synced = m.round - m.subGroupStart
}

// isSynced reports whether a barrier of the running sub-group has followed one of its accesses.
func (c *clock) isSynced(s stamp) bool { return s-c.subGroupStart < c.synced }

func (c *clock) startClock() {
	c.interval, c.round, c.published = oneTurn, oneTurn, map[int]stamp{}
	c.startGroup()
}

func (c *clock) startGroup() {
	c.group, c.groups, c.fenced, c.subscribed = c.interval, append(c.groups, c.interval), false, false
}

// Fence implements interp.Monitor.
func (c *clock) Fence() { c.fenced = true }

// synchronise notes an atomic operation, which publishes only if it writes.
func (c *clock) synchronise(local, writes bool) {
	publishes := writes && c.fenced
	if local {
		if c.subscriber = c.turn; publishes {
			c.publishedLocally = c.turn + oneTurn
		}
	} else if c.subscribed = true; publishes {
		c.published[len(c.groups)-1] = c.turn + oneTurn
	}
}

func (c *clock) isPublished(s stamp, local bool) bool {
	if local {
		return c.subscriber == c.turn && s < c.publishedLocally
	}
	return c.subscribed && s < c.published[c.groupOf(s)]
}

func (c *clock) groupOf(s stamp) int {
	return sort.Search(len(c.groups), func(i int) bool { return c.groups[i] > s }) - 1
}

// meeting is where the items of a group have ended their turns in this interval.
type meeting struct {
	first, other arrival // the first item, and the first that is elsewhere
	waits        bool    // at least one is at a barrier
}

type arrival struct {
	turn stamp // zero for none
	site int
}

// Leave implements interp.Monitor.
func (m *monitor) Leave(site int) {
	if len(m.rewrites) > 0 {
		m.settle()
	}
	at := &m.meeting
	switch at.waits = at.waits || site != interp.Returned; {
	case at.first.turn == 0:
		at.first = arrival{m.turn, site}
	case at.other.turn == 0 && site != at.first.site:
		at.other = arrival{m.turn, site}
	}
}

// Meet implements interp.Monitor.
func (m *monitor) Meet() {
	if m.meeting.other.turn != 0 {
		m.diverges(m.meeting.first, m.meeting.other)
	}
	m.round += stamp(m.groupSize()) * oneTurn
	if m.interval, m.subGroup = m.round, 0; !m.meeting.waits {
		m.startGroup()
	}
	m.meeting = meeting{}
}

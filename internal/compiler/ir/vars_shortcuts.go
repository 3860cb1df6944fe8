package ir

import "slices"

// Looking back block by block would cost variables times blocks. So a maker of
// structured code tells Vars of each stretch that has one way in. Stretches that
// follow one another are joined in runs of 1, 3, 7, 15 and so on, as in a skew
// binary number, and a read leaps over any run that does not assign its variable.

// Moment counts the assignments that a Vars has seen.
type Moment int32

// shortcut leads from the start of a block back to the end of a dominator.
type shortcut struct {
	to           BlockID
	since, until Moment // all assignments between the two were made in this time
	stretches    int32
}

// minStretches is the shortest run that is worth a leap.
const minStretches = 7

// Now is the present moment.
func (s *Vars) Now() Moment { return Moment(len(s.assigned)) }

// Stretch declares that all the code between two blocks is finished, was made since a moment, and is entered only from the first.
func (s *Vars) Stretch(first, last BlockID, since Moment) {
	cut := shortcut{first, since, s.Now(), 1}
	if near := s.block(first).shortcut; near.stretches > 0 {
		if far := s.block(near.to).shortcut; far.stretches == near.stretches {
			cut = shortcut{far.to, far.since, s.Now(), 2*far.stretches + 1}
		}
	}
	s.block(last).shortcut = cut
}

// leap returns an earlier block at whose end v is as it is at the start of b, or NoBlock.
func (s *Vars) leap(b BlockID, v Var) BlockID {
	cut := s.block(b).shortcut
	if cut.stretches < minStretches {
		return NoBlock
	}
	s.history = append(s.history, make([][]Moment, len(s.types)-len(s.history))...)
	for ; s.indexed < s.Now(); s.indexed++ {
		moments := &s.history[s.assigned[s.indexed]]
		*moments = append(*moments, s.indexed)
	}
	if i, _ := slices.BinarySearch(s.history[v], cut.since); i < len(s.history[v]) && s.history[v][i] < cut.until {
		return NoBlock
	}
	return cut.to
}

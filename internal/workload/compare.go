package workload

import (
	"bytes"
	"fmt"
	"math"
)

// Compare returns an error if got differs from want by more than the argument allows.
func (a *Arg) Compare(got, want Data) error {
	gotBytes, wantBytes := got.Bytes(), want.Bytes()
	if bytes.Equal(gotBytes, wantBytes) {
		return nil
	}
	reference := Summarise(want)
	typical := reference.Magnitude / float64(max(reference.nonZero, 1))
	size, bad, first := a.Type.Size(), 0, 0
	for i := range want.len() {
		if bytes.Equal(gotBytes[i*size:][:size], wantBytes[i*size:][:size]) {
			continue
		}
		x, y := got.at(i), want.at(i)
		allowed := a.Tolerance
		if a.Type.isFloat() {
			allowed *= math.Abs(y) + typical
		}
		// The payload of a NaN is not specified.
		if math.IsNaN(x) && math.IsNaN(y) || a.Tolerance > 0 && !math.IsInf(y, 0) && math.Abs(x-y) <= allowed {
			continue
		}
		if bad++; bad == 1 {
			first = i
		}
	}
	if float64(bad) <= a.Outliers*float64(want.len()) {
		return nil
	}
	return fmt.Errorf("%d of %d elements of %s differ; the first is %s[%d] = %v, not %v",
		bad, want.len(), a.Name, a.Name, first, got.element(first), want.element(first))
}

// Summary describes the finite elements of some data, and counts the rest.
type Summary struct {
	Min       float64 `json:"min"`
	Max       float64 `json:"max"`
	Mean      float64 `json:"mean"`
	Magnitude float64 `json:"magnitude"` // the sum of absolute values
	NotFinite int     `json:"not_finite"`
	nonZero   int
}

// Summarise describes data.
func Summarise(data Data) Summary {
	s := Summary{Min: math.Inf(1), Max: math.Inf(-1)}
	share := 1 / float64(data.len()) // scaling each term keeps the mean from overflowing
	for i := range data.len() {
		v := data.at(i)
		if math.IsInf(v, 0) || math.IsNaN(v) {
			s.NotFinite++
			continue
		}
		if v < s.Min {
			s.Min = v
		}
		if v > s.Max {
			s.Max = v
		}
		if v != 0 {
			s.nonZero++
		}
		s.Mean += v * share
		s.Magnitude += math.Abs(v)
	}
	if s.NotFinite == data.len() {
		return Summary{NotFinite: s.NotFinite}
	}
	s.Mean /= float64(data.len()-s.NotFinite) * share
	s.Magnitude = min(s.Magnitude, math.MaxFloat64)
	return s
}

//go:build !race

package testenv

// Race reports whether the race detector is on. It makes code ten times slower,
// so exhaustive tests of sequential code then take a sample.
const Race = false

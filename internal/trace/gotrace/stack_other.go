//go:build !amd64

package gotrace

import "runtime"

// identify fills s with what tells this stack from others.
func identify(s *stack) { runtime.Callers(3, s[:]) }

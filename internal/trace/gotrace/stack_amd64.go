package gotrace

// identify fills s with what tells this stack from others. Frame pointers give that far sooner than runtime.Callers.
//
//go:noescape
func identify(s *stack)

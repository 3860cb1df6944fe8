package opt

// Facts is what a launch knows about the kernel in Funcs[0]. The zero value knows nothing.
type Facts struct {
	// Params holds the bits of scalar parameters, by their number.
	Params map[int]uint64
	// Env holds I64 words of the abi.Launch, by their byte offset.
	Env map[int64]uint64
	// Words holds parts of the Constant memory that parameters point to.
	Words map[Word]uint32
	// Unaliased marks, by their number, the buffers that share no byte with
	// another argument, as if they were declared restrict.
	Unaliased []bool
}

// Word is the four bytes at an offset from a pointer parameter.
type Word struct {
	Param  int
	Offset int64
}

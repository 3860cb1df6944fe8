package builtin

// Macro returns the body of a predefined constant, as a program in the given
// version of OpenCL C (100 to 300) sees it. No body names another macro.
func Macro(name string, version int) (body string, ok bool) {
	return "", false
}

func constant(name string) string { return name }

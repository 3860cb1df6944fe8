//go:build !linux

package pages

// Other systems choose page sizes themselves, or ask for a privilege.
func adviseHuge([]byte) {}

package main

import (
	"fmt"
	"os"
	"path/filepath"
)

const (
	frontLibrary = "libtrefoil.so"
	coreLibrary  = "libtrefoil-core.so"
	layerLibrary = "libtrefoil-trace.so"
	libraryDir   = "lib/trefoil" // under a prefix
)

// findLibraries returns the folder with the platform's libraries: this program's own after make, or its prefix's.
func findLibraries() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	beside := filepath.Dir(self)
	installed := filepath.Join(beside, "..", libraryDir)
	for _, dir := range []string{beside, installed} {
		_, frontErr := os.Stat(filepath.Join(dir, frontLibrary))
		if _, coreErr := os.Stat(filepath.Join(dir, coreLibrary)); frontErr == nil && coreErr == nil {
			return dir, nil
		}
	}
	return "", fmt.Errorf("%s and %s are in neither %s nor %s; on Linux, make builds them beside build/trefoil",
		frontLibrary, coreLibrary, beside, installed)
}

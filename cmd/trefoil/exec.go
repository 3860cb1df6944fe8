package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
)

func execCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "exec -- PROGRAM [ARGUMENT...]",
		Short: "Run an OpenCL program with Trefoil as its only platform",
		Args:  needProgram,
		RunE: func(_ *cobra.Command, args []string) error {
			program, err := exec.LookPath(args[0])
			if err != nil {
				return err
			}
			dir, err := findLibraries()
			if err != nil {
				return err
			}
			// Debian's loader takes a library in place of the folder of vendors. The Khronos
			// loader then finds no folder, and takes the library from the other variable.
			front := filepath.Join(dir, frontLibrary)
			if err := errors.Join(os.Setenv("OCL_ICD_VENDORS", front), os.Setenv("OCL_ICD_FILENAMES", front)); err != nil {
				return err
			}
			return fmt.Errorf("cannot run %s: %w", program, syscall.Exec(program, args, os.Environ()))
		},
	}
	c.Flags().SetInterspersed(false)
	return c
}

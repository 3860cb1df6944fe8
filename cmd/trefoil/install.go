package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

const vendorsDir = "etc/OpenCL/vendors"

// destination is where the flags of install and uninstall point.
type destination struct{ prefix, root string }

// installation has the paths of the installed files, as they will be once in use.
type installation struct{ command, front, core, layer, icd string }

func (d *destination) command(use, short string, run func(*cobra.Command, installation) error) *cobra.Command {
	c := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	c.Flags().StringVar(&d.prefix, "prefix", "", "use this `folder` instead of /usr/local and /etc")
	c.Flags().StringVar(&d.root, "root", "", "put every path under this `folder`, as for making a package")
	c.RunE = func(c *cobra.Command, _ []string) (err error) {
		prefix, settings := "/usr/local", "/"
		if c.Flags().Changed("prefix") {
			if d.prefix == "" {
				return errors.New("the prefix is empty")
			}
			if prefix, err = filepath.Abs(d.prefix); err != nil {
				return err
			}
			settings = prefix
		}
		err = run(c, installation{
			command: filepath.Join(prefix, "bin", "trefoil"),
			front:   filepath.Join(prefix, libraryDir, frontLibrary),
			core:    filepath.Join(prefix, libraryDir, coreLibrary),
			layer:   filepath.Join(prefix, libraryDir, layerLibrary),
			icd:     filepath.Join(settings, vendorsDir, "trefoil.icd"),
		})
		if errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("%w; run it as root, or choose a --prefix that you can write to", err)
		}
		return err
	}
	return c
}

func installCommand() *cobra.Command {
	d := new(destination)
	return d.command("install", "Install this command and the OpenCL platform", d.install)
}

func uninstallCommand() *cobra.Command {
	d := new(destination)
	return d.command("uninstall", "Remove what install installed", d.uninstall)
}

func (d *destination) install(c *cobra.Command, to installation) error {
	dir, err := findLibraries()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	place := func(path string, contents []byte, mode fs.FileMode) error {
		path = filepath.Join(d.root, path)
		if err := replaceFile(path, contents, mode); err != nil {
			return err
		}
		fmt.Fprintln(c.OutOrStdout(), "installed", path)
		return nil
	}
	for _, file := range [][2]string{
		{filepath.Join(dir, coreLibrary), to.core}, {filepath.Join(dir, frontLibrary), to.front},
		{filepath.Join(dir, layerLibrary), to.layer}, {self, to.command},
	} {
		contents, err := os.ReadFile(file[0])
		if err == nil {
			err = place(file[1], contents, 0o755)
		}
		if err != nil {
			return err
		}
	}
	// Last, so that no loader finds half a platform.
	if err := place(to.icd, []byte(to.front+"\n"), 0o644); err != nil {
		return err
	}
	if d.prefix != "" {
		c.PrintErrf("Programs find the platform with OCL_ICD_VENDORS=%s/\n", filepath.Dir(to.icd))
	}
	return nil
}

// replaceFile renames a new file into place, since running programs may have the old one mapped.
func replaceFile(path string, contents []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".trefoil-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(contents)
	if err = errors.Join(err, f.Chmod(mode), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

func (d *destination) uninstall(c *cobra.Command, from installation) error {
	found := false
	for _, path := range []string{from.icd, from.front, from.core, from.layer, from.command} {
		path = filepath.Join(d.root, path)
		if err := os.Remove(path); err == nil {
			found = true
			fmt.Fprintln(c.OutOrStdout(), "removed", path)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	ours := filepath.Join(d.root, filepath.Dir(from.front))
	if !found {
		return fmt.Errorf("nothing is installed in %s", ours)
	}
	os.Remove(ours) // unless something else has been put there
	return nil
}

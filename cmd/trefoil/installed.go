//go:build !builtin

package main

// The tag "builtin" leaves the installed drivers out, which makes the command static.
import _ "github.com/trefoil-cl/trefoil/cl/installed"

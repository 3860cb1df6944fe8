//go:build unix

package main

import (
	"os"
	"syscall"
)

// summarySignals ask for the summary of a program that is still running.
var summarySignals = []os.Signal{syscall.SIGUSR1}

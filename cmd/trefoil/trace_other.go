//go:build !unix

package main

import "os"

var summarySignals []os.Signal

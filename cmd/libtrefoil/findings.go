//go:build cgo && linux

package main

// #include <stdio.h>
// #include <unistd.h>
//
// enum { FINDINGS_STATUS = 66 };
//
// static _Atomic pid_t found_in; /* a forked child has found nothing */
//
// static void report_finding(const char *text, int size) {
//     found_in = getpid();
//     fprintf(stderr, "trefoil: %.*s\n", size, text);
// }
//
// /* This runs after the program's own exit handlers. */
// __attribute__((destructor)) static void fail_if_found(void) {
//     if (found_in == getpid()) {
//         fflush(NULL);
//         _exit(FINDINGS_STATUS);
//     }
// }
import "C"

import "unsafe"

// reportFinding lets a program run on to show all its mistakes, and fails it
// when it exits, since few programs look at the status of a launch.
func reportFinding(text string) {
	C.report_finding((*C.char)(unsafe.Pointer(unsafe.StringData(text))), C.int(len(text)))
}

// Package clients tests the platform as programs meet it: built by make, and
// reached through the system's ICD loader. The programs are in testdata.
package clients

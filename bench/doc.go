// Package bench holds Trefoil's workloads, and the yardstick that times them on
// any OpenCL platform. Its tests check every workload against plain Go.
package bench

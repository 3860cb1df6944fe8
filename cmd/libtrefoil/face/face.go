// Package face makes the platform that C programs see, both for the core and for
// the answers that are compiled into the front.
package face

import (
	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/cpu"
)

// Platform returns the built-in platform with the extensions that exist only in C.
func Platform(settings cpu.Settings) *core.Platform {
	p := cpu.PlatformFor(settings)
	p.Extensions = []core.Extension{
		{Name: "cl_khr_icd", Major: 2},
		{Name: "cl_khr_create_command_queue", Major: 1},
		{Name: "cl_khr_device_uuid", Major: 1},
		{Name: "cl_khr_suggested_local_work_size", Major: 1},
		{Name: "cl_khr_il_program", Major: 1},
		{Name: "cl_khr_spirv_queries", Major: 1},
		{Name: "cl_khr_spirv_linkonce_odr", Major: 1},
		{Name: "cl_khr_spirv_no_integer_wrap_decoration", Major: 1},
		{Name: "cl_khr_expect_assume", Major: 1},
		{Name: "cl_khr_command_buffer", Minor: 9, Patch: 8},
		{Name: "cl_khr_command_buffer_mutable_dispatch", Minor: 9, Patch: 5},
	}
	return p
}

package core

import (
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

const sizeBytes = 8

// SubGroupInfo answers clGetKernelSubGroupInfo. The room for the answer, in bytes,
// says how many dimensions a local size is wanted in; it is 0 if only the answer's size is asked for.
func (k *Kernel) SubGroupInfo(device driver.Device, param uint32, input driver.Host, room uint64) (any, error) {
	limits, err := k.Limits(device)
	if err != nil {
		return nil, err
	}
	var given []uint64
	if input.Pointer != nil && input.Size <= 3*sizeBytes && input.Size%sizeBytes == 0 {
		given = unsafe.Slice((*uint64)(input.Pointer), input.Size/sizeBytes)
	}
	size := limits.SubGroupSize
	countIn := func(items uint64) uint64 { return items/size + min(items%size, 1) }
	switch param {
	case driver.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, driver.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
		if len(given) == 0 {
			return nil, driver.Errorf(driver.INVALID_VALUE, "the input must be a local size of 1 to 3 dimensions")
		}
		if param == driver.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE {
			return size, nil
		}
		items := uint64(1)
		for _, n := range given {
			items = mulAdd(items, n, 0)
		}
		return countIn(items), nil
	case driver.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
		if len(given) != 1 {
			return nil, driver.Errorf(driver.INVALID_VALUE, "the input must be a number of sub-groups")
		}
		dims := uint64(3)
		if room > 0 {
			dims = min(max(room/sizeBytes, 1), dims)
		}
		return k.localSizeOf(mulAdd(given[0], size, 0), limits.MaxGroupSize, dims), nil
	case driver.KERNEL_MAX_NUM_SUB_GROUPS:
		return countIn(limits.MaxGroupSize), nil
	case driver.KERNEL_COMPILE_NUM_SUB_GROUPS:
		return uint64(k.signature.SubGroups), nil
	}
	return unknownQuery("a kernel's sub-groups", param)
}

// requireSubGroups checks the count of sub-groups that a SPIR-V kernel asks for, or picks a local size that has it.
func (k *Kernel) requireSubGroups(r *driver.Range, size uint64) error {
	want, items := uint64(k.signature.SubGroups), uint64(1)
	if !r.HasLocal {
		r.Local, r.HasLocal = [3]uint64{want * size, 1, 1}, true
	}
	for _, n := range r.Local[:r.Dims] {
		items = mulAdd(items, n, 0)
	}
	if (items-1)/size+1 != want {
		return driver.Errorf(driver.INVALID_WORK_GROUP_SIZE, "kernel %s requires %d sub-groups of %d, which the local size %v does not make",
			k.signature.Name, want, size, given(r.Local, r.Dims))
	}
	return nil
}

// localSizeOf returns a work-group of so many items in one row, or zeros if the kernel cannot have that.
func (k *Kernel) localSizeOf(items, most, dims uint64) []uint64 {
	local := [3]uint64{items, 1, 1}
	if required := k.required(); items == 0 || items > most || required[0] != 0 && required != local {
		clear(local[:])
	}
	return local[:dims]
}

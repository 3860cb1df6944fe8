package core

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

const (
	maxParameterBytes = 16 << 10
	floatConfig       = driver.FP_DENORM | driver.FP_INF_NAN | driver.FP_FMA |
		driver.FP_ROUND_TO_NEAREST | driver.FP_ROUND_TO_ZERO | driver.FP_ROUND_TO_INF
)

// fixedDeviceInfo answers the queries that are the same for every device.
func fixedDeviceInfo(param uint32) (any, error) {
	switch param {
	case driver.DEVICE_VENDOR:
		return vendor, nil
	case driver.DRIVER_VERSION:
		return Release, nil
	case driver.DEVICE_PROFILE:
		return profile, nil
	case driver.DEVICE_VERSION:
		return banner, nil
	case driver.DEVICE_NUMERIC_VERSION:
		return numericVersion, nil
	case driver.DRIVER_UUID:
		return uuid("driver " + Release), nil
	case driver.DEVICE_SVM_CAPABILITIES:
		return uint64(svmCapabilities), nil
	case driver.DEVICE_OPENCL_C_VERSION:
		return "OpenCL C 1.2 Trefoil", nil
	case driver.DEVICE_OPENCL_C_ALL_VERSIONS:
		var all []nameVersion
		for _, v := range [][2]uint32{{1, 0}, {1, 1}, {1, 2}, {3, 0}, {3, 1}} {
			all = append(all, versioned(version(v[0], v[1], 0), "OpenCL C")...)
		}
		return all, nil
	case driver.DEVICE_OPENCL_C_FEATURES:
		return versioned(version(3, 0, 0), compiler.Features()...), nil
	case driver.DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
		return "v0000-01-01-00", nil // the form that the query demands, naming no version
	case driver.DEVICE_AVAILABLE, driver.DEVICE_COMPILER_AVAILABLE, driver.DEVICE_LINKER_AVAILABLE, driver.DEVICE_ENDIAN_LITTLE,
		driver.DEVICE_IMAGE_SUPPORT, driver.DEVICE_HOST_UNIFIED_MEMORY, driver.DEVICE_PREFERRED_INTEROP_USER_SYNC:
		return true, nil
	case driver.DEVICE_MAX_WORK_ITEM_DIMENSIONS:
		return uint32(3), nil
	case driver.DEVICE_ADDRESS_BITS:
		return uint32(64), nil
	case driver.DEVICE_MEM_BASE_ADDR_ALIGN:
		return uint32(abi.Alignment * 8), nil
	case driver.DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
		return uint32(abi.Alignment), nil
	case driver.DEVICE_MAX_PARAMETER_SIZE:
		return uint64(maxParameterBytes), nil
	case driver.DEVICE_MAX_CONSTANT_BUFFER_SIZE:
		return uint64(16 << 20), nil
	case driver.DEVICE_MAX_READ_IMAGE_ARGS, driver.DEVICE_MAX_WRITE_IMAGE_ARGS, driver.DEVICE_MAX_SAMPLERS, driver.DEVICE_MAX_CONSTANT_ARGS,
		driver.DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
		return uint32(128), nil
	case driver.DEVICE_IMAGE2D_MAX_WIDTH, driver.DEVICE_IMAGE2D_MAX_HEIGHT:
		return uint64(maxImageSide), nil
	case driver.DEVICE_IMAGE3D_MAX_WIDTH, driver.DEVICE_IMAGE3D_MAX_HEIGHT, driver.DEVICE_IMAGE3D_MAX_DEPTH:
		return uint64(maxVolumeSide), nil
	case driver.DEVICE_IMAGE_MAX_ARRAY_SIZE:
		return uint64(maxImageLayers), nil
	case driver.DEVICE_IMAGE_MAX_BUFFER_SIZE:
		return uint64(maxBufferPixels), nil
	case driver.DEVICE_SINGLE_FP_CONFIG:
		return uint64(floatConfig | driver.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT), nil
	case driver.DEVICE_DOUBLE_FP_CONFIG, driver.DEVICE_HALF_FP_CONFIG:
		return uint64(floatConfig), nil
	case driver.DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES:
		return uint64(driver.DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED | driver.DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT), nil
	case driver.DEVICE_GLOBAL_MEM_CACHE_TYPE:
		return uint32(driver.READ_WRITE_CACHE), nil
	case driver.DEVICE_LOCAL_MEM_TYPE:
		return uint32(driver.GLOBAL), nil
	case driver.DEVICE_PROFILING_TIMER_RESOLUTION:
		return uint64(1), nil
	case driver.DEVICE_EXECUTION_CAPABILITIES:
		return uint64(driver.EXEC_KERNEL | driver.EXEC_NATIVE_KERNEL), nil
	case driver.DEVICE_QUEUE_ON_HOST_PROPERTIES, driver.DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR:
		return uint64(queueProperties), nil
	case driver.DEVICE_MAX_GLOBAL_VARIABLE_SIZE, driver.DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
		return uint64(compiler.MaxVariableBytes), nil
	case driver.DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, driver.DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, driver.DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT:
		return uint64(floatAtomicCapabilities), nil
	case driver.DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, driver.DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
		driver.DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, driver.DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
		return true, nil
	case driver.DEVICE_ATOMIC_MEMORY_CAPABILITIES:
		return uint64(atomicCapabilities), nil
	case driver.DEVICE_ATOMIC_FENCE_CAPABILITIES:
		return uint64(atomicCapabilities | driver.DEVICE_ATOMIC_SCOPE_WORK_ITEM), nil
	case driver.DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
		return uint64(driver.COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR | driver.COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR), nil
	case driver.DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR:
		return uint64(mutableFields), nil
	case driver.DEVICE_IL_VERSION, driver.DEVICE_ILS_WITH_VERSION,
		driver.DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS, driver.DEVICE_SPIRV_EXTENSIONS, driver.DEVICE_SPIRV_CAPABILITIES:
		return ilInfo(param), nil

	// What the device lacks.
	case driver.DEVICE_LUID_VALID, driver.DEVICE_ERROR_CORRECTION_SUPPORT, driver.DEVICE_PIPE_SUPPORT:
		return false, nil
	case driver.DEVICE_BUILT_IN_KERNELS:
		return "", nil
	case driver.DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
		return []nameVersion(nil), nil
	case driver.DEVICE_VENDOR_ID, driver.DEVICE_NODE_MASK, driver.DEVICE_IMAGE_PITCH_ALIGNMENT, driver.DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT,
		driver.DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, driver.DEVICE_QUEUE_ON_DEVICE_MAX_SIZE,
		driver.DEVICE_MAX_ON_DEVICE_QUEUES, driver.DEVICE_MAX_ON_DEVICE_EVENTS,
		driver.DEVICE_MAX_PIPE_ARGS, driver.DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, driver.DEVICE_PIPE_MAX_PACKET_SIZE,
		driver.DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, driver.DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT,
		driver.DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
		return uint32(0), nil
	case driver.DEVICE_LUID, driver.DEVICE_PARTITION_AFFINITY_DOMAIN, driver.DEVICE_QUEUE_ON_DEVICE_PROPERTIES,
		driver.DEVICE_DEVICE_ENQUEUE_CAPABILITIES, driver.DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR:
		return uint64(0), nil
	}
	return unknownQuery("a device", param)
}

const (
	atomicCapabilities = driver.DEVICE_ATOMIC_ORDER_RELAXED | driver.DEVICE_ATOMIC_ORDER_ACQ_REL | driver.DEVICE_ATOMIC_ORDER_SEQ_CST |
		driver.DEVICE_ATOMIC_SCOPE_WORK_GROUP | driver.DEVICE_ATOMIC_SCOPE_DEVICE | driver.DEVICE_ATOMIC_SCOPE_ALL_DEVICES
	floatAtomicCapabilities = driver.DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT | driver.DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT | driver.DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT |
		driver.DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT | driver.DEVICE_LOCAL_FP_ATOMIC_ADD_EXT | driver.DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT
)

// Info answers clGetDeviceInfo.
func (d *Device) Info(param uint32) (any, error) {
	desc := d.description
	lanes := func(size int) uint32 { return uint32(min(max(desc.VectorBytes/size, 1), 16)) }
	switch param {
	case driver.DEVICE_NAME:
		return desc.Name, nil
	case driver.DEVICE_UUID:
		return uuid("device " + desc.Model), nil
	case driver.DEVICE_TYPE:
		return desc.Type, nil
	case driver.DEVICE_PLATFORM:
		return handle(d.platform.Handle), nil
	case driver.DEVICE_EXTENSIONS:
		return d.platform.Info(driver.PLATFORM_EXTENSIONS)
	case driver.DEVICE_EXTENSIONS_WITH_VERSION:
		return d.platform.Info(driver.PLATFORM_EXTENSIONS_WITH_VERSION)
	case driver.DEVICE_MAX_COMPUTE_UNITS:
		return uint32(d.units), nil
	case driver.DEVICE_MAX_CLOCK_FREQUENCY:
		return uint32(desc.Megahertz), nil
	case driver.DEVICE_MAX_NUM_SUB_GROUPS:
		return uint32(desc.MaxGroupSize), nil // some kernels have sub-groups of one item
	case driver.DEVICE_MAX_WORK_GROUP_SIZE:
		return desc.MaxGroupSize, nil
	case driver.DEVICE_MAX_WORK_GROUP_SIZES:
		return slices.Repeat([]uint64{desc.MaxGroupSize}, 3), nil
	case driver.DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
		return uint64(lanes(4)), nil
	case driver.DEVICE_GLOBAL_MEM_SIZE:
		return desc.Memory, nil
	case driver.DEVICE_MAX_MEM_ALLOC_SIZE:
		return d.maxAllocation(), nil
	case driver.DEVICE_LOCAL_MEM_SIZE:
		return desc.LocalMemory, nil
	case driver.DEVICE_GLOBAL_MEM_CACHE_SIZE:
		return desc.CacheSize, nil
	case driver.DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
		return uint32(desc.CacheLine), nil
	case driver.DEVICE_PRINTF_BUFFER_SIZE:
		return desc.PrintBufferSize, nil

	// Work-items fill the vector lanes, so a kernel gains nothing by vector types of its own.
	case driver.DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, driver.DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, driver.DEVICE_PREFERRED_VECTOR_WIDTH_INT,
		driver.DEVICE_PREFERRED_VECTOR_WIDTH_LONG, driver.DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, driver.DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE,
		driver.DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
		return uint32(1), nil
	case driver.DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
		return lanes(1), nil
	case driver.DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
		return lanes(2), nil
	case driver.DEVICE_NATIVE_VECTOR_WIDTH_INT, driver.DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, driver.DEVICE_NATIVE_VECTOR_WIDTH_HALF:
		return lanes(4), nil
	case driver.DEVICE_NATIVE_VECTOR_WIDTH_LONG, driver.DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
		return lanes(8), nil
	case driver.DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT, driver.DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED:
		// Signed, unsigned and mixed, without and with saturation: every target multiplies packed numbers.
		accelerated := uint32(min(desc.VectorBytes, 1))
		return bytesOf(slices.Repeat([]uint32{accelerated}, 6)...), nil

	case driver.DEVICE_REFERENCE_COUNT:
		return d.References(), nil
	case driver.DEVICE_PARENT_DEVICE:
		if d.parent == nil {
			return handle(0), nil
		}
		return handle(d.parent.Handle), nil
	case driver.DEVICE_PARTITION_TYPE:
		return d.partition, nil
	case driver.DEVICE_PARTITION_MAX_SUB_DEVICES:
		if d.units == 1 {
			return uint32(0), nil
		}
		return uint32(d.units), nil
	case driver.DEVICE_PARTITION_PROPERTIES:
		if d.units == 1 {
			return []uint64{0}, nil
		}
		return []uint64{driver.DEVICE_PARTITION_EQUALLY, driver.DEVICE_PARTITION_BY_COUNTS}, nil
	}
	return fixedDeviceInfo(param)
}

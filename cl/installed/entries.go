package installed

// An entry is a function of the OpenCL API. Its number is its place in the dispatch table of cl_khr_icd.
type entry uint8

const (
	clGetPlatformInfo                entry = 1
	clGetDeviceIDs                   entry = 2
	clGetDeviceInfo                  entry = 3
	clCreateContext                  entry = 4
	clRetainContext                  entry = 6
	clReleaseContext                 entry = 7
	clGetContextInfo                 entry = 8
	clCreateCommandQueue             entry = 9
	clReleaseCommandQueue            entry = 11
	clCreateBuffer                   entry = 14
	clRetainMemObject                entry = 17
	clReleaseMemObject               entry = 18
	clGetSupportedImageFormats       entry = 19
	clGetMemObjectInfo               entry = 20
	clCreateSampler                  entry = 22
	clReleaseSampler                 entry = 24
	clCreateProgramWithSource        entry = 26
	clCreateProgramWithBinary        entry = 27
	clReleaseProgram                 entry = 29
	clBuildProgram                   entry = 30
	clGetProgramInfo                 entry = 32
	clGetProgramBuildInfo            entry = 33
	clCreateKernel                   entry = 34
	clReleaseKernel                  entry = 37
	clSetKernelArg                   entry = 38
	clGetKernelInfo                  entry = 39
	clGetKernelWorkGroupInfo         entry = 40
	clWaitForEvents                  entry = 41
	clGetEventInfo                   entry = 42
	clRetainEvent                    entry = 43
	clReleaseEvent                   entry = 44
	clGetEventProfilingInfo          entry = 45
	clFlush                          entry = 46
	clFinish                         entry = 47
	clEnqueueReadBuffer              entry = 48
	clEnqueueWriteBuffer             entry = 49
	clEnqueueCopyBuffer              entry = 50
	clEnqueueReadImage               entry = 51
	clEnqueueWriteImage              entry = 52
	clEnqueueCopyImage               entry = 53
	clEnqueueCopyImageToBuffer       entry = 54
	clEnqueueCopyBufferToImage       entry = 55
	clEnqueueMapBuffer               entry = 56
	clEnqueueUnmapMemObject          entry = 58
	clEnqueueNDRangeKernel           entry = 59
	clSetEventCallback               entry = 81
	clCreateSubBuffer                entry = 82
	clSetMemObjectDestructorCallback entry = 83
	clCreateUserEvent                entry = 84
	clSetUserEventStatus             entry = 85
	clEnqueueReadBufferRect          entry = 86
	clEnqueueWriteBufferRect         entry = 87
	clEnqueueCopyBufferRect          entry = 88
	clCreateImage                    entry = 96
	clGetKernelArgInfo               entry = 101
	clEnqueueFillBuffer              entry = 102
	clEnqueueFillImage               entry = 103
	clEnqueueMigrateMemObjects       entry = 104
	clEnqueueMarkerWithWaitList      entry = 105
	clEnqueueBarrierWithWaitList     entry = 106

	// These came after OpenCL 1.2, and are 0 in a driver that lacks them.
	clSVMAlloc              entry = 126
	clSVMFree               entry = 127
	clSetKernelExecInfo     entry = 135
	clCreateProgramWithIL   entry = 138
	clGetKernelSubGroupInfo entry = 142
)

// entryNames has a name for each entry that is used.
var entryNames = [...]string{
	clGetPlatformInfo:                "clGetPlatformInfo",
	clGetDeviceIDs:                   "clGetDeviceIDs",
	clGetDeviceInfo:                  "clGetDeviceInfo",
	clCreateContext:                  "clCreateContext",
	clRetainContext:                  "clRetainContext",
	clReleaseContext:                 "clReleaseContext",
	clGetContextInfo:                 "clGetContextInfo",
	clCreateCommandQueue:             "clCreateCommandQueue",
	clReleaseCommandQueue:            "clReleaseCommandQueue",
	clCreateBuffer:                   "clCreateBuffer",
	clRetainMemObject:                "clRetainMemObject",
	clReleaseMemObject:               "clReleaseMemObject",
	clGetSupportedImageFormats:       "clGetSupportedImageFormats",
	clGetMemObjectInfo:               "clGetMemObjectInfo",
	clCreateSampler:                  "clCreateSampler",
	clReleaseSampler:                 "clReleaseSampler",
	clCreateProgramWithSource:        "clCreateProgramWithSource",
	clCreateProgramWithBinary:        "clCreateProgramWithBinary",
	clReleaseProgram:                 "clReleaseProgram",
	clBuildProgram:                   "clBuildProgram",
	clGetProgramInfo:                 "clGetProgramInfo",
	clGetProgramBuildInfo:            "clGetProgramBuildInfo",
	clCreateKernel:                   "clCreateKernel",
	clReleaseKernel:                  "clReleaseKernel",
	clSetKernelArg:                   "clSetKernelArg",
	clGetKernelInfo:                  "clGetKernelInfo",
	clGetKernelWorkGroupInfo:         "clGetKernelWorkGroupInfo",
	clWaitForEvents:                  "clWaitForEvents",
	clGetEventInfo:                   "clGetEventInfo",
	clRetainEvent:                    "clRetainEvent",
	clReleaseEvent:                   "clReleaseEvent",
	clGetEventProfilingInfo:          "clGetEventProfilingInfo",
	clFlush:                          "clFlush",
	clFinish:                         "clFinish",
	clEnqueueReadBuffer:              "clEnqueueReadBuffer",
	clEnqueueWriteBuffer:             "clEnqueueWriteBuffer",
	clEnqueueCopyBuffer:              "clEnqueueCopyBuffer",
	clEnqueueReadImage:               "clEnqueueReadImage",
	clEnqueueWriteImage:              "clEnqueueWriteImage",
	clEnqueueCopyImage:               "clEnqueueCopyImage",
	clEnqueueCopyImageToBuffer:       "clEnqueueCopyImageToBuffer",
	clEnqueueCopyBufferToImage:       "clEnqueueCopyBufferToImage",
	clEnqueueMapBuffer:               "clEnqueueMapBuffer",
	clEnqueueUnmapMemObject:          "clEnqueueUnmapMemObject",
	clEnqueueNDRangeKernel:           "clEnqueueNDRangeKernel",
	clSetEventCallback:               "clSetEventCallback",
	clCreateSubBuffer:                "clCreateSubBuffer",
	clSetMemObjectDestructorCallback: "clSetMemObjectDestructorCallback",
	clCreateUserEvent:                "clCreateUserEvent",
	clSetUserEventStatus:             "clSetUserEventStatus",
	clEnqueueReadBufferRect:          "clEnqueueReadBufferRect",
	clEnqueueWriteBufferRect:         "clEnqueueWriteBufferRect",
	clEnqueueCopyBufferRect:          "clEnqueueCopyBufferRect",
	clCreateImage:                    "clCreateImage",
	clGetKernelArgInfo:               "clGetKernelArgInfo",
	clEnqueueFillBuffer:              "clEnqueueFillBuffer",
	clEnqueueFillImage:               "clEnqueueFillImage",
	clEnqueueMigrateMemObjects:       "clEnqueueMigrateMemObjects",
	clEnqueueMarkerWithWaitList:      "clEnqueueMarkerWithWaitList",
	clEnqueueBarrierWithWaitList:     "clEnqueueBarrierWithWaitList",
	clCreateProgramWithIL:            "clCreateProgramWithIL",
	clGetKernelSubGroupInfo:          "clGetKernelSubGroupInfo",
	clSVMAlloc:                       "clSVMAlloc",
	clSVMFree:                        "clSVMFree",
	clSetKernelExecInfo:              "clSetKernelExecInfo",
}

// A version of OpenCL is written as in __OPENCL_VERSION__.
type version int

const oldest version = 120

// since returns the first version whose dispatch table has the entry, or else the oldest that is supported.
func (e entry) since() version {
	switch {
	case e >= clCreateProgramWithIL:
		return 210
	case e >= clSVMAlloc:
		return 200
	}
	return oldest
}

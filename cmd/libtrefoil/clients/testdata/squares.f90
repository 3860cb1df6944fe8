module opencl
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    function clGetPlatformIDs(room, platform, found) &
        bind(c, name='clGetPlatformIDs')
      import
      integer(c_int32_t), value :: room
      type(c_ptr), intent(out) :: platform
      integer(c_int32_t), intent(out) :: found
      integer(c_int32_t) :: clGetPlatformIDs
    end function
    function clGetDeviceIDs(platform, types, room, device, found) &
        bind(c, name='clGetDeviceIDs')
      import
      type(c_ptr), value :: platform
      integer(c_int64_t), value :: types
      integer(c_int32_t), value :: room
      type(c_ptr), intent(out) :: device
      integer(c_int32_t), intent(out) :: found
      integer(c_int32_t) :: clGetDeviceIDs
    end function
    function clCreateContext(properties, n, device, notify, user_data, code) &
        bind(c, name='clCreateContext')
      import
      type(c_ptr), value :: properties, notify, user_data
      integer(c_int32_t), value :: n
      type(c_ptr), intent(in) :: device
      integer(c_int32_t), intent(out) :: code
      type(c_ptr) :: clCreateContext
    end function
    function clCreateCommandQueue(context, device, properties, code) &
        bind(c, name='clCreateCommandQueue')
      import
      type(c_ptr), value :: context, device
      integer(c_int64_t), value :: properties
      integer(c_int32_t), intent(out) :: code
      type(c_ptr) :: clCreateCommandQueue
    end function
    function clCreateProgramWithSource(context, n, string, length, code) &
        bind(c, name='clCreateProgramWithSource')
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: n
      type(c_ptr), intent(in) :: string
      integer(c_size_t), intent(in) :: length
      integer(c_int32_t), intent(out) :: code
      type(c_ptr) :: clCreateProgramWithSource
    end function
    function clBuildProgram(built, n, devices, options, notify, user_data) &
        bind(c, name='clBuildProgram')
      import
      type(c_ptr), value :: built, devices, options, notify, user_data
      integer(c_int32_t), value :: n
      integer(c_int32_t) :: clBuildProgram
    end function
    function clCreateKernel(built, name, code) &
        bind(c, name='clCreateKernel')
      import
      type(c_ptr), value :: built
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), intent(out) :: code
      type(c_ptr) :: clCreateKernel
    end function
    function clCreateBuffer(context, flags, bytes, host, code) &
        bind(c, name='clCreateBuffer')
      import
      type(c_ptr), value :: context, host
      integer(c_int64_t), value :: flags
      integer(c_size_t), value :: bytes
      integer(c_int32_t), intent(out) :: code
      type(c_ptr) :: clCreateBuffer
    end function
    function clSetKernelArg(kernel, place, bytes, buffer) &
        bind(c, name='clSetKernelArg')
      import
      type(c_ptr), value :: kernel
      integer(c_int32_t), value :: place
      integer(c_size_t), value :: bytes
      type(c_ptr), intent(in) :: buffer
      integer(c_int32_t) :: clSetKernelArg
    end function
    function clCreateUserEvent(context, code) &
        bind(c, name='clCreateUserEvent')
      import
      type(c_ptr), value :: context
      integer(c_int32_t), intent(out) :: code
      type(c_ptr) :: clCreateUserEvent
    end function
    function clSetUserEventStatus(event, state) &
        bind(c, name='clSetUserEventStatus')
      import
      type(c_ptr), value :: event
      integer(c_int32_t), value :: state
      integer(c_int32_t) :: clSetUserEventStatus
    end function
    function clWaitForEvents(waits, wait_list) &
        bind(c, name='clWaitForEvents')
      import
      integer(c_int32_t), value :: waits
      type(c_ptr), intent(in) :: wait_list(*)
      integer(c_int32_t) :: clWaitForEvents
    end function
    function clEnqueueWriteBuffer(queue, buffer, blocking, offset, bytes, host, waits, wait_list, event) &
        bind(c, name='clEnqueueWriteBuffer')
      import
      type(c_ptr), value :: queue, buffer, host
      integer(c_int32_t), value :: blocking, waits
      integer(c_size_t), value :: offset, bytes
      type(c_ptr), intent(in) :: wait_list(*)
      type(c_ptr), intent(out) :: event
      integer(c_int32_t) :: clEnqueueWriteBuffer
    end function
    function clEnqueueReadBuffer(queue, buffer, blocking, offset, bytes, host, waits, wait_list, event) &
        bind(c, name='clEnqueueReadBuffer')
      import
      type(c_ptr), value :: queue, buffer, host
      integer(c_int32_t), value :: blocking, waits
      integer(c_size_t), value :: offset, bytes
      type(c_ptr), intent(in) :: wait_list(*)
      type(c_ptr), intent(out) :: event
      integer(c_int32_t) :: clEnqueueReadBuffer
    end function
    function clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local, waits, wait_list, event) &
        bind(c, name='clEnqueueNDRangeKernel')
      import
      type(c_ptr), value :: queue, kernel, offset, local
      integer(c_int32_t), value :: dims, waits
      integer(c_size_t), intent(in) :: global(*)
      type(c_ptr), intent(in) :: wait_list(*)
      type(c_ptr), intent(out) :: event
      integer(c_int32_t) :: clEnqueueNDRangeKernel
    end function
  end interface
contains
  subroutine check(code)
    integer(c_int32_t), intent(in) :: code
    if (code /= 0) error stop 'an OpenCL call failed'
  end subroutine
end module

program squares
  use opencl
  implicit none
  integer(c_int64_t), parameter :: cpu = 2, out_of_order = 1, read_write = 1
  character(kind=c_char, len=80), target :: source = &
    'kernel void k(global int *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }'
  integer(c_int32_t), target, asynchronous :: values(100)
  integer(c_int32_t) :: code, found, i
  type(c_ptr) :: platform, device, context, queue, built, kernel, buffer, gate, written, squared, fetched

  values = [(i, i=0, 99)]
  call check(clGetPlatformIDs(1, platform, found))
  call check(clGetDeviceIDs(platform, cpu, 1, device, found))
  context = clCreateContext(c_null_ptr, 1, device, c_null_ptr, c_null_ptr, code)
  call check(code)
  queue = clCreateCommandQueue(context, device, out_of_order, code)
  call check(code)
  built = clCreateProgramWithSource(context, 1, c_loc(source), len(source, c_size_t), code)
  call check(code)
  call check(clBuildProgram(built, 0, c_null_ptr, c_null_ptr, c_null_ptr, c_null_ptr))
  kernel = clCreateKernel(built, 'k'//c_null_char, code)
  call check(code)
  buffer = clCreateBuffer(context, read_write, c_sizeof(values), c_null_ptr, code)
  call check(code)
  call check(clSetKernelArg(kernel, 0, c_sizeof(buffer), buffer))

  gate = clCreateUserEvent(context, code)
  call check(code)
  call check(clEnqueueWriteBuffer(queue, buffer, 0, 0_c_size_t, c_sizeof(values), c_loc(values), 1, [gate], written))
  call check(clEnqueueNDRangeKernel(queue, kernel, 1, c_null_ptr, [100_c_size_t], c_null_ptr, 1, [written], squared))
  call check(clEnqueueReadBuffer(queue, buffer, 0, 0_c_size_t, c_sizeof(values), c_loc(values), 1, [squared], fetched))
  call check(clSetUserEventStatus(gate, 0))
  call check(clWaitForEvents(1, [fetched]))
  print '(i0)', sum(values)
end program

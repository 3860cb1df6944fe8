#define A 1
#define A 1
#define /* warning: 'A' macro redefined */ A 2
#define F(x) /* error: not followed by a macro parameter */ #y
#define G(x, /* error: duplicate macro parameter */ x)
#/* warning: look out */ warning look out
#/* error: do not */ error do not
#/* error: invalid preprocessing directive */ frobnicate
#/* error: #endif without #if */ endif
#if 1 /* error: not a valid binary operator */ 2
#endif
#pragma OPENCL EXTENSION /* warning: unsupported OpenCL extension */ cl_khr_gl_sharing : enable
#pragma something unknown
#define PASTE(a, b) a##b
constant int c = 1 /* error: pasting formed '+-' */ PASTE(+, -) 1 /* error: too few arguments */ PASTE(1);
#include /* error: 'absent.h' file not found */ "absent.h"

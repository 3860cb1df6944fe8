#include "go_asm.h"
#include "textflag.h"

#define ARG(i) (frame_args+8*i)(R11)

GLOBL ·callOnceAt(SB), NOPTR|RODATA, $8
DATA ·callOnceAt(SB)/8, $callOnce<>(SB)
GLOBL ·callEachAt(SB), NOPTR|RODATA, $8
DATA ·callEachAt(SB)/8, $callEach<>(SB)

// With the saved BP, a frame of a multiple of 16 bytes leaves the stack aligned for C.
TEXT callOnce<>(SB), NOSPLIT, $64
	MOVQ   DI, R11
	MOVUPS ARG(6), X0
	MOVUPS ARG(8), X1
	MOVUPS ARG(10), X2
	MOVUPS ARG(12), X3
	MOVUPS X0, 0(SP)
	MOVUPS X1, 16(SP)
	MOVUPS X2, 32(SP)
	MOVUPS X3, 48(SP)
	MOVQ   ARG(0), DI
	MOVQ   ARG(1), SI
	MOVQ   ARG(2), DX
	MOVQ   ARG(3), CX
	MOVQ   ARG(4), R8
	MOVQ   ARG(5), R9
	MOVQ   frame_function(R11), AX
	CALL   AX
	RET

// The frame holds the function, the next object's place, and how many are left.
TEXT callEach<>(SB), NOSPLIT, $32
	MOVQ DI, R11
	MOVQ frame_function(R11), AX
	MOVQ AX, 0(SP)
	MOVQ ARG(0), AX
	MOVQ AX, 8(SP)
	MOVQ ARG(1), AX
	MOVQ AX, 16(SP)

next:
	SUBQ $1, 16(SP)
	JCS  done
	MOVQ 8(SP), AX
	MOVQ (AX), DI
	ADDQ $8, 8(SP)
	MOVQ 0(SP), AX
	CALL AX
	JMP  next

done:
	RET

#include "go_asm.h"
#include "textflag.h"

GLOBL ·callOnceAt(SB), NOPTR|RODATA, $8
DATA ·callOnceAt(SB)/8, $callOnce<>(SB)
GLOBL ·callEachAt(SB), NOPTR|RODATA, $8
DATA ·callEachAt(SB)/8, $callEach<>(SB)

// With the saved BP, a frame of a multiple of 16 bytes leaves the stack aligned for C.
// The words go in it, and the first six then leave it for registers.
TEXT callOnce<>(SB), NOSPLIT, $112
	MOVQ frame_words(DI), SI
	MOVQ frame_words+8(DI), CX
	JMP  more

copy:
	MOVQ (SI)(CX*8), AX
	MOVQ AX, (SP)(CX*8)

more:
	SUBQ  $1, CX
	JCC   copy
	MOVQ  frame_function(DI), AX
	MOVQ  0(SP), DI
	MOVQ  8(SP), SI
	MOVQ  16(SP), DX
	MOVQ  24(SP), CX
	MOVQ  32(SP), R8
	MOVQ  40(SP), R9
	ADJSP $-48
	CALL  AX
	ADJSP $48
	RET

// The frame holds the function, the next object's place, and how many are left.
TEXT callEach<>(SB), NOSPLIT, $32
	MOVQ frame_function(DI), AX
	MOVQ AX, 0(SP)
	MOVQ frame_words(DI), AX
	MOVQ AX, 8(SP)
	MOVQ frame_words+8(DI), AX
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

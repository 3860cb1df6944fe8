#include "textflag.h"

DATA ·leaveAddress+0(SB)/8, $·leave(SB)
GLOBL ·leaveAddress(SB), NOPTR, $8

// The id is in the thread's environment block.
TEXT ·threadID(SB), NOSPLIT, $0-4
	MOVL 0x48(GS), AX
	MOVL AX, ret+0(FP)
	RET

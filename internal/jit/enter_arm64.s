//go:build !windows

#include "go_asm.h"
#include "textflag.h"

// Go's assembly convention has no callee-saved register but R28, which generated
// code leaves alone, and R29 and R30, which the assembler saves.
TEXT ·enter(SB), NOSPLIT, $16-40
	MOVD entry+0(FP), R4
	MOVD c+8(FP), R5
	MOVD a+16(FP), R0
	MOVD b+24(FP), R1

	// Zero is the default FPCR. Writing it is slow, and seldom needed.
	MOVD FPCR, R6
	MOVD R6, control_hostFloat(R5)
	CBZ  R6, run
	MOVD ZR, FPCR

run:
	// Another processor may have written the code.
	ISB  $15
	MOVD RSP, R6
	MOVD R6, control_hostSP(R5)
	MOVD R5, RSP
	CALL (R4)
	MOVD RSP, R5
	MOVD control_hostSP(R5), R6
	MOVD R6, RSP

	MOVD control_hostFloat(R5), R6
	CBZ  R6, done
	MOVD R6, FPCR

done:
	MOVD R0, ret+32(FP)
	RET

// macOS does not let programs read the size of a cache line, so this steps by
// less than any processor's.
#define LINE 16

TEXT ·flushInstructions(SB), NOSPLIT, $0-16
	MOVD start+0(FP), R0
	MOVD end+8(FP), R1
	MOVD R0, R2

clean:
	DC  CVAU, R2
	ADD $LINE, R2
	CMP R1, R2
	BLO clean
	DSB $11

invalidate:
	WORD $0xd50b7520 // IC IVAU, R0
	ADD  $LINE, R0
	CMP  R1, R0
	BLO  invalidate
	DSB  $11
	ISB  $15
	RET

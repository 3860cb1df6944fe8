//go:build !windows

#include "go_asm.h"
#include "textflag.h"

// This undoes the saves in enter. Written in leave, go vet would take it for a clobber.
#define RESTORE_FRAME \
	MOVD control_hostFP(R5), R29; \
	MOVD control_hostLR(R5), R30; \
	MOVD control_hostSP(R5), R6;  \
	MOVD R6, RSP

// Go's assembly convention has no callee-saved register but R29, and R28, which
// generated code leaves alone.
TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-28
	MOVD  c+0(FP), R5
	MOVD  a+8(FP), R0
	MOVD  b+16(FP), R1
	MOVWU thread+24(FP), R2
	MOVD  RSP, R6
	MOVD  R6, control_hostSP(R5)
	MOVD  R29, control_hostFP(R5)
	MOVD  R30, control_hostLR(R5)

	// Zero is the default FPCR. Writing it is slow, and seldom needed.
	MOVD FPCR, R6
	MOVD R6, control_hostFloat(R5)
	CBZ  R6, announce
	MOVD ZR, FPCR

announce:
	// Either Cancel sees the thread, or this sees that it has been called.
	MOVD  R5, RSP
	ADD   $control_thread, R5, R6
	STLRW R2, (R6)
	ADD   $control_cancelled, R5, R6
	LDARW (R6), R6
	CBNZ  R6, cancelled

	// Another processor may have written the code.
	ISB  $15
	MOVD control_start(R5), R4
	CALL (R4)
	JMP  ·leave(SB)

cancelled:
	MOVD $const_Stopped, R6
	MOVW R6, control_outcome(R5)
	JMP  ·leave(SB)

TEXT ·leave(SB), NOSPLIT|NOFRAME, $0-0
	MOVD  RSP, R5
	ORR   $(const_cellSize-1), R5
	SUB   $(const_controlSize-1), R5
	MOVD  R0, control_result(R5)
	RESTORE_FRAME
	ADD   $control_thread, R5, R6
	STLRW ZR, (R6)
	MOVD  control_hostFloat(R5), R6
	CBZ   R6, done
	MOVD  R6, FPCR

done:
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

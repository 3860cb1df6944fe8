#include "go_asm.h"
#include "textflag.h"

// Round to nearest, keep denormals, mask every exception.
#define DEFAULT_MXCSR 0x1f80
#define MXCSR_MODES 0xffc0

// Go's assembly convention has no callee-saved register but BP, which the
// assembler saves in any function with a frame. That holds on Windows too.
TEXT ·enter(SB), NOSPLIT, $8-40
	MOVQ    entry+0(FP), AX
	MOVQ    c+8(FP), BX
	MOVQ    a+16(FP), DI
	MOVQ    b+24(FP), SI
	STMXCSR control_hostFloat(BX)

	// Loading MXCSR is slow, and the host's is nearly always the default.
	MOVL    control_hostFloat(BX), CX
	ANDL    $MXCSR_MODES, CX
	CMPL    CX, $DEFAULT_MXCSR
	JEQ     run
	MOVL    $DEFAULT_MXCSR, 0(SP)
	LDMXCSR 0(SP)

run:
	MOVQ SP, control_hostSP(BX)
	MOVQ BX, SP
	CALL AX
	MOVQ SP, BX
	MOVQ control_hostSP(BX), SP

	MOVL    control_hostFloat(BX), CX
	ANDL    $MXCSR_MODES, CX
	CMPL    CX, $DEFAULT_MXCSR
	JEQ     done
	LDMXCSR control_hostFloat(BX)

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET

// The processor keeps its instruction cache coherent.
TEXT ·flushInstructions(SB), NOSPLIT, $0-16
	RET

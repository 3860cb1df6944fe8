#include "go_asm.h"
#include "textflag.h"

// Round to nearest, keep denormals, mask every exception.
#define DEFAULT_MXCSR 0x1f80

// Loading MXCSR is slow, and the host's modes are nearly always the default.
#define COMPARE_HOST_MODES \
	MOVL control_hostFloat(BX), CX; \
	ANDL $0xffc0, CX;               \
	CMPL CX, $DEFAULT_MXCSR

// This undoes the saves in enter. Written in leave, go vet would take it for a clobber.
#define RESTORE_FRAME \
	MOVQ control_hostFP(BX), BP; \
	MOVQ control_hostSP(BX), SP

DATA defaultMXCSR<>+0(SB)/4, $DEFAULT_MXCSR
GLOBL defaultMXCSR<>(SB), RODATA|NOPTR, $4

// Go's assembly convention has no callee-saved register but BP, on Windows too.
TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-28
	MOVQ    c+0(FP), BX
	MOVQ    a+8(FP), DI
	MOVQ    b+16(FP), SI
	MOVL    thread+24(FP), AX
	MOVQ    SP, control_hostSP(BX)
	MOVQ    BP, control_hostFP(BX)
	STMXCSR control_hostFloat(BX)
	COMPARE_HOST_MODES
	JEQ     announce
	LDMXCSR defaultMXCSR<>(SB)

announce:
	// Either Cancel sees the thread, or this sees that it has been called.
	MOVQ  BX, SP
	XCHGL AX, control_thread(BX)
	CMPL  control_cancelled(BX), $0
	JNE   cancelled
	MOVQ  control_start(BX), AX
	CALL  AX
	JMP   ·leave(SB)

cancelled:
	MOVL $const_Stopped, control_outcome(BX)
	JMP  ·leave(SB)

TEXT ·leave(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ    SP, BX
	ORQ     $(const_cellSize-1), BX
	SUBQ    $(const_controlSize-1), BX
	MOVQ    AX, control_result(BX)
	RESTORE_FRAME

#ifdef GOOS_windows
	// Cancel may be about to suspend this thread, which is safe only outside the Go runtime.
	XORL  AX, AX
	XCHGL AX, control_thread(BX)
	TESTL AX, AX
	JEQ   modes

wait:
	CMPL control_suspenders(BX), $0
	JEQ  modes
	PAUSE
	JMP  wait

modes:
#else
	MOVL $0, control_thread(BX)
#endif

	COMPARE_HOST_MODES
	JEQ     done
	LDMXCSR control_hostFloat(BX)

done:
	VZEROUPPER
	RET

// The processor keeps its instruction cache coherent.
TEXT ·flushInstructions(SB), NOSPLIT, $0-16
	RET

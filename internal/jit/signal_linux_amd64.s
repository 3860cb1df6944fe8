#include "go_asm.h"
#include "textflag.h"

#define SYS_rt_sigaction 13
#define SYS_rt_sigreturn 15
#define SYS_getpid 39
#define SYS_kill 62
#define SYS_gettid 186

// In ucontext_t.
#define SAVED_SP 160
#define SAVED_PC 168

#define SET_COPY(n) MOVL $n, CX
#include "signal_linux.h"

// handle(signal DI, info SI, context DX, copy CX) follows the C convention, as
// another handler may call it.
TEXT handle<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	// R8 is the control record of the interrupted stack, or 0.
	MOVQ SAVED_SP(DX), R8
	MOVQ R8, AX
	SUBQ ·arenaStart(SB), AX
	ORQ  $(const_cellSize-1), R8
	SUBQ $(const_controlSize-1), R8
	MOVQ $const_arenaSize, R9
	CMPQ AX, R9
	JCS  classify
	XORL R8, R8

classify:
	MOVQ  SAVED_PC(DX), R9
	CMPL  signalInfo_code(SI), $0
	JLE   sent
	TESTQ R8, R8
	JEQ   pass
	MOVL  DI, control_faultSignal(R8)
	MOVQ  R9, control_faultPC(R8)
	MOVQ  signalInfo_pid(SI), AX
	MOVQ  AX, control_faultAddress(R8)
	MOVL  $const_faulted, control_outcome(R8)

stop:
	LEAQ ·leave(SB), AX
	MOVQ AX, SAVED_PC(DX)

ignore:
	RET

sent:
	CMPL  signalInfo_code(SI), $const_siQueue
	JNE   pass
	CMPQ  signalInfo_value(SI), $const_cancelCookie
	JNE   pass
	TESTQ R8, R8
	JEQ   ignore
	CMPL  control_cancelled(R8), $0
	JEQ   ignore

	// Another signal's handler may be running on this stack, and must finish.
	SUBQ control_start(R8), R9
	CMPQ R9, control_size(R8)
	JCC  ignore
	MOVL $const_Stopped, control_outcome(R8)
	JMP  stop

pass:
	MOVL  DI, AX
	IMULQ $const_handlerCopies, AX
	ADDQ  CX, AX
	IMULQ $action__size, AX
	LEAQ  ·links(SB), R8
	ADDQ  AX, R8
	MOVQ  action_handler(R8), R9
	CMPQ  R9, $1
	JLS   unhandled
	XORL  AX, AX
	JMP   R9

unhandled:
	// Put back SIG_DFL or SIG_IGN. A fault then recurs; a sent signal is sent again.
	MOVL signalInfo_code(SI), R9
	MOVQ R8, SI
	XORL DX, DX
	MOVL $8, R10
	MOVL $SYS_rt_sigaction, AX
	SYSCALL
	CMPL R9, $0
	JGT  ignore
	MOVL DI, SI
	MOVL $SYS_getpid, AX
	SYSCALL
	MOVL AX, DI
	MOVL $SYS_kill, AX
	SYSCALL
	RET

TEXT sigreturn<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ $SYS_rt_sigreturn, AX
	SYSCALL
	INT  $3

DATA ·signalReturn+0(SB)/8, $sigreturn<>(SB)
GLOBL ·signalReturn(SB), NOPTR, $8

TEXT ·threadID(SB), NOSPLIT, $0-4
	MOVL $SYS_gettid, AX
	SYSCALL
	MOVL AX, ret+0(FP)
	RET

#include "go_asm.h"
#include "textflag.h"

#define SYS_kill 129
#define SYS_rt_sigaction 134
#define SYS_getpid 172
#define SYS_gettid 178

// In ucontext_t.
#define SAVED_SP 432
#define SAVED_PC 440

#define SET_COPY(n) MOVD $n, R3
#include "signal_linux.h"

// handle(signal R0, info R1, context R2, copy R3) follows the C convention, as
// another handler may call it. So it has no operand for which the assembler would use R27.
TEXT handle<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	// R4 is the control record of the interrupted stack, or 0.
	MOVD SAVED_SP(R2), R4
	MOVD $·arenaStart(SB), R5
	MOVD (R5), R5
	SUB  R5, R4, R5
	ORR  $(const_cellSize-1), R4
	SUB  $(const_controlSize-1), R4
	MOVD $const_arenaSize, R6
	CMP  R6, R5
	CSEL LO, R4, ZR, R4

	MOVD SAVED_PC(R2), R5
	MOVW signalInfo_code(R1), R9
	CMP  $0, R9
	BLE  sent
	CBZ  R4, pass
	MOVW R0, control_faultSignal(R4)
	MOVD R5, control_faultPC(R4)
	MOVD signalInfo_pid(R1), R6
	MOVD R6, control_faultAddress(R4)
	MOVD $const_faulted, R6

stop:
	MOVW R6, control_outcome(R4)
	MOVD $·leave(SB), R6
	MOVD R6, SAVED_PC(R2)

ignore:
	RET

sent:
	MOVD  $const_siQueue, R6
	CMP   R6, R9
	BNE   pass
	MOVD  signalInfo_value(R1), R6
	MOVD  $const_cancelCookie, R7
	CMP   R6, R7
	BNE   pass
	CBZ   R4, ignore
	MOVWU control_cancelled(R4), R6
	CBZ   R6, ignore

	// Another signal's handler may be running on this stack, and must finish.
	MOVD control_start(R4), R6
	MOVD control_size(R4), R7
	SUB  R6, R5
	CMP  R7, R5
	BHS  ignore
	MOVD $const_Stopped, R6
	B    stop

pass:
	MOVD  $const_handlerCopies, R5
	MADDW R5, R3, R0, R3
	MOVD  $action__size, R5
	MOVD  $·links(SB), R4
	MADD  R5, R4, R3, R4
	MOVD  action_handler(R4), R16
	CMP   $1, R16
	BLS   unhandled
	JMP   (R16)

unhandled:
	// Put back SIG_DFL or SIG_IGN. A fault then recurs; a sent signal is sent again.
	MOVD R0, R7
	MOVD R4, R1
	MOVD $0, R2
	MOVD $8, R3
	MOVD $SYS_rt_sigaction, R8
	SVC
	CMP  $0, R9
	BGT  ignore
	MOVD $SYS_getpid, R8
	SVC
	MOVD R7, R1
	MOVD $SYS_kill, R8
	SVC
	RET

TEXT ·threadID(SB), NOSPLIT, $0-4
	MOVD $SYS_gettid, R8
	SVC
	MOVW R0, ret+0(FP)
	RET

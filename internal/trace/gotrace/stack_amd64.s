#include "go_asm.h"
#include "textflag.h"

// func identify(s *stack)
TEXT ·identify(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ s+0(FP), DI
	MOVQ (TLS), R8
	MOVQ 8(R8), R8 // the top of the goroutine's stack, beyond which the frames may be C's
	MOVQ BP, SI
	MOVQ $const_depth, CX

next:
	CMPQ SI, SP
	JLS  done
	CMPQ SI, R8
	JCC  done
	MOVQ 8(SI), AX
	MOVQ AX, (DI)
	ADDQ $8, DI
	MOVQ (SI), SI
	DECQ CX
	JNZ  next

done:
	RET

#include "textflag.h"

#define LOAD_BLOCK \
	VMOVDQU (SI), Y0;   \
	VMOVDQU 32(SI), Y1; \
	VMOVDQU 64(SI), Y2; \
	VMOVDQU 96(SI), Y3

#define STORE_BLOCK(op) \
	op   Y0, (DI);   \
	op   Y1, 32(DI); \
	op   Y2, 64(DI); \
	op   Y3, 96(DI); \
	ADDQ $128, DI;   \
	DECQ CX

// func fillBlocks(dst, block *byte, n int, stream bool)
TEXT ·fillBlocks(SB), NOSPLIT, $0-25
	MOVQ dst+0(FP), DI
	MOVQ block+8(FP), SI
	MOVQ n+16(FP), CX
	LOAD_BLOCK
	CMPB stream+24(FP), $0
	JNE  streaming

cached:
	STORE_BLOCK(VMOVDQA)
	JNZ cached
	VZEROUPPER
	RET

streaming:
	STORE_BLOCK(VMOVNTDQ)
	JNZ streaming
	VZEROUPPER
	RET

// func streamBlocks(dst, src *byte, n int, ahead uint64)
TEXT ·streamBlocks(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ ahead+24(FP), AX

loop:
	PREFETCHT0 (SI)(AX*1)
	PREFETCHT0 64(SI)(AX*1)
	LOAD_BLOCK
	ADDQ $128, SI
	STORE_BLOCK(VMOVNTDQ)
	JNZ  loop
	VZEROUPPER
	RET

// func endStream()
TEXT ·endStream(SB), NOSPLIT, $0-0
	SFENCE
	RET

// The copies of the signal handler. Each passes its number to handle.

#define COPY(name, n) \
	TEXT name(SB), NOSPLIT|NOFRAME|TOPFRAME, $0; \
	SET_COPY(n);                                 \
	JMP handle<>(SB)

COPY(copy0<>, 0)
COPY(copy1<>, 1)
COPY(copy2<>, 2)
COPY(copy3<>, 3)
COPY(copy4<>, 4)
COPY(copy5<>, 5)
COPY(copy6<>, 6)
COPY(copy7<>, 7)

DATA ·handlerEntries+0(SB)/8, $copy0<>(SB)
DATA ·handlerEntries+8(SB)/8, $copy1<>(SB)
DATA ·handlerEntries+16(SB)/8, $copy2<>(SB)
DATA ·handlerEntries+24(SB)/8, $copy3<>(SB)
DATA ·handlerEntries+32(SB)/8, $copy4<>(SB)
DATA ·handlerEntries+40(SB)/8, $copy5<>(SB)
DATA ·handlerEntries+48(SB)/8, $copy6<>(SB)
DATA ·handlerEntries+56(SB)/8, $copy7<>(SB)
GLOBL ·handlerEntries(SB), NOPTR, $64

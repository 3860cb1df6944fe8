// A host whose own faults and rounding mode must survive those of generated code.
#include <assert.h>
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>

float reciprocal(uintptr_t address);

static _Thread_local sigjmp_buf recovery;
static struct sigaction before_chaining;
static int *volatile nowhere;

static void recovering(int signal, siginfo_t *info, void *context) { siglongjmp(recovery, 1); }

static void chaining(int signal, siginfo_t *info, void *context) {
    before_chaining.sa_sigaction(signal, info, context);
}

static void install(void (*handler)(int, siginfo_t *, void *), struct sigaction *old) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    assert(sigaction(SIGSEGV, &action, old) == 0);
}

static void *exercise(void *unused) {
    const float three = 3;
    for (volatile int i = 0; i < 500; i++) {
        fesetround(FE_DOWNWARD);
        assert(reciprocal((uintptr_t)&three) == 0x1.555556p-2f);
        assert(reciprocal(8) == -1);
        volatile float divisor = three;
        assert(1 / divisor == 0x1.555554p-2f);
        if (!sigsetjmp(recovery, 1)) {
            *nowhere = 1;
            assert(!"the store faults");
        }
    }
    return unused;
}

static void exercise_on_threads(void) {
    pthread_t other;
    assert(pthread_create(&other, NULL, exercise, NULL) == 0);
    exercise(NULL);
    assert(pthread_join(other, NULL) == 0);
}

int main(void) {
    assert(reciprocal(8) == -1);
    install(recovering, NULL);
    exercise_on_threads();
    install(chaining, &before_chaining);
    exercise_on_threads();
    return 0;
}

/* Loads the core, and keeps its Go runtime from disturbing the host. */
#define _GNU_SOURCE
#include "front.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

/* The tracing layer is built with this file too, and enters the same core by other names. */
#ifndef CORE_PREFIX
#define CORE_PREFIX "trefoil"
#endif

static const char core_name[] = "libtrefoil-core.so";
static char core_path[PATH_MAX + sizeof core_name];

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
static unsigned loads; /* by this process and its ancestors */
static bool failed;
static void (*enter_core)(void);
static int32_t (*call_core)(uint32_t call, uint64_t *frame);
static _Thread_local bool entered;

/* The core lies beside this library, whose path may be relative to a directory that the program later leaves. */
__attribute__((constructor)) static void locate_core(void) {
    Dl_info self;
    const char *slash = NULL;
    if (dladdr(core_name, &self) && realpath(self.dli_fname, core_path)) slash = strrchr(core_path, '/');
    memcpy(core_path + (slash ? slash + 1 - core_path : 0), core_name, sizeof core_name);
}

static void before_fork(void) { pthread_mutex_lock(&loading); }

static void after_fork(void) { pthread_mutex_unlock(&loading); }

/* The inherited runtime has lost its threads. Abandoning it makes all its handles invalid. */
static void after_fork_in_child(void) {
    call_core = NULL;
    shared.arena_used = shared.postponed = 0;
    entered = false;
    forget_callbacks();
    after_fork();
}

static void watch_process(void) {
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    atexit(stop_callbacks);
}

/* The dynamic linker opens a library only once, and knows it by both file and name. */
static void *open_copy(void) {
    void *library = NULL;
    int file = open(core_path, O_RDONLY | O_CLOEXEC), copy = memfd_create(core_name, MFD_CLOEXEC);
    ssize_t sent;
    do sent = sendfile(copy, file, NULL, INT_MAX);
    while (sent > 0);
    if (sent == 0) {
        char name[PATH_MAX] = "/proc/self/fd";
        size_t length = strlen(name), slashes = loads % (PATH_MAX / 2);
        memset(name + length, '/', slashes);
        snprintf(name + length + slashes, PATH_MAX / 4, "/%d", copy);
        library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    }
    int cause = errno;
    close(file);
    close(copy);
    errno = cause;
    return library;
}

/* Go's threads inherit the mask of blocked signals, so the host's signals go to the host's threads. */
static void load_core(void) {
    /* Go takes these two, and needs neither. Another Go runtime in the process does need SIGURG. */
    struct sigaction urgent, pipe;
    sigaction(SIGURG, NULL, &urgent);
    sigaction(SIGPIPE, NULL, &pipe);
    void *library = loads ? open_copy() : dlopen(core_path, RTLD_NOW | RTLD_LOCAL);
    void (*start)(struct shared *) = library ? (void (*)(struct shared *))dlsym(library, CORE_PREFIX "Start") : NULL;
    if (!start) {
        const char *reason = dlerror();
        fprintf(stderr, "trefoil: cannot load %s: %s\n", core_path, reason ? reason : strerror(errno));
        failed = true;
        return;
    }
    loads++;
    start(&shared);
    sigaction(SIGURG, &urgent, NULL);
    sigaction(SIGPIPE, &pipe, NULL);
    enter_core = (void (*)(void))dlsym(library, "trefoilEnter");
    call_core = (int32_t(*)(uint32_t, uint64_t *))dlsym(library, CORE_PREFIX "Call");
}

/* A signal must not find a thread half attached to Go's runtime. */
__attribute__((noinline)) static bool enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    pthread_once(&once, watch_process);
    pthread_mutex_lock(&loading);
    if (!call_core && !failed) load_core();
    entered = call_core != NULL;
    pthread_mutex_unlock(&loading);
    if (entered) {
        enter_core();
        /* Kernels run on this thread too, and a fault that is blocked ends the process. */
        sigdelset(&mask, SIGSEGV);
        sigdelset(&mask, SIGBUS);
        sigdelset(&mask, SIGILL);
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return entered;
}

int32_t cross(uint32_t call, uint64_t *frame) { return entered || enter() ? call_core(call, frame) : OUT_OF_RESOURCES; }

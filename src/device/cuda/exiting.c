/* Makes a fork or an exit wait for the threads that are compiling. */
#include "device/cuda/exiting.h"

#include "base/status.h"
#include "base/threads.h"
#include "device/cuda/nvrtc.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Compiling threads are its readers. None can begin while a fork or an exit waits for it. */
static pthread_rwlock_t compiler = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static atomic_bool exiting;

static void hold_compiler(void) {
    pthread_rwlock_wrlock(&compiler);
}

static void release_compiler(void) {
    pthread_rwlock_unlock(&compiler);
}

/* The child of a fork has none of the threads that were waiting. */
static void forget_threads(void) {
    compiler = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

static void watch_for_fork(void) {
    pthread_atfork(hold_compiler, release_compiler, forget_threads);
}

static void begin_exit(void) {
    exiting = true;
    hold_compiler();
    release_compiler();
}

static void begin_exit_first(void *unused) {
    (void)unused;
    begin_exit();
}

/* This is how glibc registers the destructors of thread-local objects. */
// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,*-identifier-naming)
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *symbol);

/* Exit handlers run in reverse order, and NVRTC adds more as it compiles. The destructors of the
 * exiting thread's own objects run before all of them, and that is nearly always the main thread.
 */
void sf_exit_watch(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Thread_local bool watching;
    sf_stay_loaded();
    pthread_once(&once, watch_for_fork);
    if (!watching && syscall(SYS_gettid) == getpid()) {
        watching = true;
        __cxa_thread_atexit_impl(begin_exit_first, NULL, &compiler);
    }
}

surefft_status sf_exit_guard_enter(int architecture) {
    pthread_rwlock_rdlock(&compiler);
    if (exiting) {
        return SF_FAIL(SUREFFT_ERROR_DEVICE, "the process is exiting");
    }
    sf_compiler found;
    SF_TRY(sf_nvrtc_find(architecture, &found));
    /* For an exit by another thread, this comes after all that NVRTC has registered so far. */
    return atexit(begin_exit) == 0 ? SUREFFT_OK
                                   : SF_OUT_OF_MEMORY(sizeof(void *), "an exit handler");
}

void sf_exit_guard_leave(void) {
    release_compiler();
}

void sf_exit_stop_if_begun(void) {
    while (exiting) {
        pause();
    }
}

/* Starts threads so that the program does not notice them. */
#include "base/threads.h"

#include "base/cores.h"
#include "base/integers.h"

#include <dlfcn.h>
#include <signal.h>
#include <time.h>

/* Our threads block signals, so that the program's handlers run on its own threads. A signal that a
 * fault raises is the exception: if the faulting thread blocks it, the process is killed. */
static sigset_t signals_to_block(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (int i = 0; i < SF_COUNT(faults); i++) {
        sigdelset(&blocked, faults[i]);
    }
    return blocked;
}

bool sf_thread_start(pthread_t *thread, void *(*body)(void *), void *argument) {
    const sigset_t blocked = signals_to_block();
    sigset_t previous;
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    const bool started = pthread_create(thread, NULL, body, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    cpu_set_t cores;
    if (started && sf_process_cores(&cores)) {
        pthread_setaffinity_np(*thread, sizeof cores, &cores);
    }
    return started;
}

static void open_self(void) {
    static const char inside = 0;
    Dl_info self;
    if (dladdr(&inside, &self) &&
        !dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) {
        dlerror(); /* This is the main program, which stays anyway. */
    }
}

void sf_stay_loaded(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_self);
}

double sf_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

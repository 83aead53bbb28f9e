/* Stops the threads that are compiling when the process exits. */
#include "device/cuda/exiting.h"

#include "base/status.h"
#include "base/threads.h"
#include "device/cuda/nvrtc.h"

#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    /* Programs hardly ever use this signal, and debuggers let it pass. */
    STOP_SIGNAL = SIGURG,
    /* A thread that is found outside NVRTC this often is waiting for one that has been stopped. */
    MOST_MISSES = 200,
    SIGNAL_MICROSECONDS = 50
};

/* The exit goes on after this long, even if the system has not let a thread run. */
static const double most_seconds = 5;

typedef enum {
    OUTSIDE,
    LOADING, /* NVRTC, with a lock of the dynamic loader's that the exit needs */
    COMPILING,
    STOPPED
} activity;

typedef struct {
    _Atomic pthread_t thread;
    _Atomic activity state;
    atomic_int misses;
} guard;

static guard guards[SF_MOST_COMPILING_THREADS];
static _Atomic uintptr_t code_start, code_end; /* of NVRTC */
static _Atomic pid_t process;                  /* the child of a fork has none of the threads */
static atomic_bool exiting, stopped_any;

static _Noreturn void stop(guard *own) {
    own->state = STOPPED;
    for (;;) {
        pause();
    }
}

static uintptr_t interrupted_address(const ucontext_t *context) {
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#else
    return (uintptr_t)context->uc_mcontext.regs->nip; /* POWER is CUDA's only other processor */
#endif
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    const uintptr_t address = interrupted_address(context);
    for (guard *own = guards; own < guards + SF_MOST_COMPILING_THREADS; own++) {
        if (own->state == COMPILING && pthread_equal(own->thread, pthread_self())) {
            if (address >= code_start && address < code_end) {
                stop(own);
            }
            own->misses++;
        }
    }
}

/* Signals the threads that are still compiling, and returns whether there is one to wait for. */
static bool signal_threads(void) {
    bool busy = false;
    for (guard *each = guards; each < guards + SF_MOST_COMPILING_THREADS; each++) {
        const activity state = each->state;
        if (state == COMPILING && each->misses < MOST_MISSES) {
            if (!atomic_exchange(&stopped_any, true)) {
                struct sigaction action = {.sa_flags = SA_SIGINFO | SA_RESTART};
                action.sa_sigaction = on_signal;
                sigaction(STOP_SIGNAL, &action, NULL);
            }
            pthread_kill(each->thread, STOP_SIGNAL);
            busy = true;
        }
        busy |= state == LOADING;
    }
    return busy;
}

static void stop_threads(void) {
    if (process != getpid()) {
        return;
    }
    exiting = true;
    const double deadline = sf_seconds() + most_seconds;
    while (signal_threads() && sf_seconds() < deadline) {
        usleep(SIGNAL_MICROSECONDS);
    }
}

static void stop_threads_first(void *unused) {
    (void)unused;
    stop_threads();
}

/* This is how glibc registers the destructors of thread-local objects. */
// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,*-identifier-naming)
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *symbol);

/* Exit handlers run in reverse order, and NVRTC adds more as it compiles. The destructors of the
 * exiting thread's own objects run before all of them, and that is nearly always the main thread.
 */
void sf_exit_watch(void) {
    static _Thread_local bool watching;
    process = getpid();
    if (!watching && syscall(SYS_gettid) == process) {
        watching = true;
        sf_stay_loaded();
        __cxa_thread_atexit_impl(stop_threads_first, NULL, guards);
    }
}

static int find_code(struct dl_phdr_info *object, size_t size, void *function) {
    (void)size;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        const uintptr_t start = object->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && *(uintptr_t *)function - start < part->p_memsz) {
            code_start = start;
            code_end = start + part->p_memsz;
            return 1;
        }
    }
    return 0;
}

/* The state comes first, so that either the exit sees it or this thread sees the exit. */
static surefft_status begin(guard *own, activity state) {
    own->state = state;
    return exiting ? SF_FAIL(SUREFFT_ERROR_DEVICE, "the process is exiting") : SUREFFT_OK;
}

surefft_status sf_exit_guard_enter(int index, int architecture) {
    guard *own = &guards[index];
    own->thread = pthread_self();
    SF_TRY(begin(own, LOADING));
    sf_compiler found;
    SF_TRY(sf_nvrtc_find(architecture, &found));
    dl_iterate_phdr(find_code, &(uintptr_t){(uintptr_t)found.library->nvrtcCompileProgram});
    /* For an exit by another thread, this comes after all that NVRTC has registered so far. */
    if (atexit(stop_threads) != 0) {
        return SF_OUT_OF_MEMORY(sizeof(void *), "an exit handler");
    }
    sigset_t stopping;
    sigemptyset(&stopping);
    sigaddset(&stopping, STOP_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &stopping, NULL);
    return begin(own, COMPILING);
}

void sf_exit_guard_leave(int index) {
    guards[index].state = OUTSIDE;
}

void sf_exit_stop_if_begun(int index) {
    if (exiting) {
        stop(&guards[index]);
    }
}

bool sf_exit_has_stopped_compiler(void) {
    return stopped_any;
}

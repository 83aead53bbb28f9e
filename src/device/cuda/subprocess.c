/* Starts the compiler's program so that the program which uses the library does not notice.
 *
 *     background thread --clone--> supervisor --clone, exec--> compiler
 *
 * A child that is made with no exit signal raises no SIGCHLD, and wait() does not see it. But exec
 * restores that signal, so the thread's own child is a supervisor, which never calls exec and only
 * waits for the compiler. Each of the two is killed when its parent ends.
 *
 * Both are made as by vfork: nothing is copied, no fork handler runs, and the parent sleeps while
 * the child uses its memory. All data goes through files in memory. */
#include "device/cuda/subprocess.h"

#include "base/integers.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The portable wheel is built with headers older than this call, which most kernels have. */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

/* The files, in the order of the descriptors that they have in the compiler. */
enum {
    INPUT,
    OUTPUT,
    MESSAGES,
    PROGRAM,
    FILES
};

enum {
    STACK_BYTES = 64 << 10,
    MOST_DESCRIPTORS = 1 << 20, /* Linux's usual ceiling */
    NOT_STARTED = 127,          /* exit codes, as a shell has them */
    KILLED = 128
};

/* The compiler gets no other variables, and so no LD_PRELOAD. */
static const char *const inherited[] = {"LD_LIBRARY_PATH", "PATH", "TMPDIR"};

typedef struct {
    int files[FILES];
    const char *arguments[5];
    char *environment[SF_COUNT(inherited) + 1];
    long parent; /* of the process that is being started */
    int error;   /* the errno that kept it from starting */
    _Alignas(16) char stacks[2][STACK_BYTES];
} launch;

/* The children share the thread's memory, but not its descriptors. Sanitizers and other wrappers of
 * the C library would mistake them for the thread, so they call the kernel directly. */
#define UNINSTRUMENTED __attribute__((no_sanitize("address", "thread")))

/* This is clone(), by the name that sanitizers do not wrap. */
int __clone(int (*body)(void *), void *stack, int flags, void *argument, ...);

UNINSTRUMENTED static int not_started(launch *start) {
    start->error = errno;
    return NOT_STARTED;
}

/* Returns the child's exit code. */
UNINSTRUMENTED static int run_child(int (*body)(void *), launch *start, int depth) {
    start->parent = syscall(SYS_getpid);
    const int child =
        __clone(body, start->stacks[depth] + STACK_BYTES, CLONE_VM | CLONE_VFORK, start);
    int status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(syscall(SYS_wait4, child, &status, __WALL, NULL)) < 0) {
        return not_started(start);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED + WTERMSIG(status);
}

UNINSTRUMENTED static bool will_die_with_parent(const launch *start) {
    return syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) == 0 &&
           syscall(SYS_getppid) == start->parent;
}

UNINSTRUMENTED static int become_compiler(void *start) {
    const launch *given = start;
    if (will_die_with_parent(given)) {
        syscall(SYS_execveat, PROGRAM, "", given->arguments, given->environment, AT_EMPTY_PATH);
    }
    return not_started(start);
}

/* A file may have a descriptor that another is to get, so all are first moved above those. */
UNINSTRUMENTED static bool keep_only(const int files[FILES]) {
    long moved[FILES];
    for (int i = 0; i < FILES; i++) {
        moved[i] = syscall(SYS_fcntl, files[i], F_DUPFD, FILES);
    }
    for (int i = 0; i < FILES; i++) {
        if (moved[i] < 0 || syscall(SYS_dup3, moved[i], i, 0) < 0) {
            return false;
        }
    }
    if (syscall(SYS_close_range, FILES, ~0U, 0) == 0) {
        return true;
    }
    for (int i = FILES, most = getdtablesize(); i < most && i < MOST_DESCRIPTORS; i++) {
        syscall(SYS_close, i);
    }
    return true;
}

UNINSTRUMENTED static int supervise(void *start) {
    /* If the program ignores SIGCHLD, the compiler's exit code would be lost. */
    static const long default_action[8];
    syscall(SYS_rt_sigaction, SIGCHLD, default_action, NULL, NSIG / 8);
    return will_die_with_parent(start) && keep_only(((launch *)start)->files)
               ? run_child(become_compiler, start, 1)
               : not_started(start);
}

static bool append(int file, const void *data, size_t bytes) {
    for (ssize_t written; bytes > 0;
         data = (const char *)data + written, bytes -= (size_t)written) {
        if ((written = write(file, data, bytes)) <= 0) {
            return false;
        }
    }
    return true;
}

static bool append_string(int file, const char *text) {
    return append(file, text, strlen(text) + 1);
}

/* A failure sets errno. */
static bool prepare(launch *start, const sf_nvrtc_job *job) {
    bool ready = true;
    for (int i = 0; i < FILES; i++) {
        start->files[i] = memfd_create(start->arguments[0], MFD_CLOEXEC);
        ready &= start->files[i] >= 0;
    }
    for (int i = 0, count = 0; i < SF_COUNT(inherited) && ready; i++) {
        const char *value = secure_getenv(inherited[i]);
        char *entry = NULL;
        if (value && (ready = asprintf(&entry, "%s=%s", inherited[i], value) >= 0)) {
            start->environment[count++] = entry;
        }
    }
    ready = ready &&
            append(start->files[PROGRAM], sf_compiler_program, sf_compiler_program_bytes) &&
            append_string(start->files[INPUT], job->source);
    for (int i = 0; i < job->file_count && ready; i++) {
        ready = append_string(start->files[INPUT], job->file_names[i]) &&
                append_string(start->files[INPUT], job->file_texts[i]);
    }
    return ready;
}

static surefft_status read_binary(int file, sf_blob *binary) {
    const ssize_t bytes = lseek(file, 0, SEEK_END);
    char *data = bytes > 0 ? calloc((size_t)bytes + 1, 1) : NULL;
    if (!data || pread(file, data, (size_t)bytes, 0) != bytes) {
        free(data);
        return SF_FAIL(SUREFFT_ERROR_MEMORY, "the compiler's %zd bytes could not be read", bytes);
    }
    *binary = (sf_blob){data, (size_t)bytes};
    return SUREFFT_OK;
}

static surefft_status run(launch *start, const sf_nvrtc_job *job, sf_blob *binary) {
    const int code = prepare(start, job) ? run_child(supervise, start, 0) : not_started(start);
    if (start->error) {
        return SF_FAIL(SUREFFT_ERROR_DEVICE, "the compiler's process could not be started: %s",
                       strerror(start->error));
    }
    if (code == 0) {
        return read_binary(start->files[OUTPUT], binary);
    }
    char messages[SF_MESSAGE_BYTES];
    messages[sf_max(0, pread(start->files[MESSAGES], messages, sizeof messages - 1, 0))] = '\0';
    return SF_FAIL(SUREFFT_ERROR_DEVICE, "the compiler's process ended with %s %d%s%s",
                   code > KILLED ? "signal" : "status", code > KILLED ? code - KILLED : code,
                   *messages ? ": " : "", messages);
}

surefft_status sf_compile_in_subprocess(const char *nvrtc, const sf_nvrtc_job *job,
                                        sf_blob *binary) {
    launch start = {
        .arguments = {"surefft-compiler", nvrtc, job->target, job->contracts ? "1" : "0"}};
    const surefft_status status = run(&start, job, binary);
    for (int i = 0; i < FILES; i++) {
        if (start.files[i] >= 0) {
            close(start.files[i]);
        }
    }
    for (char **entry = start.environment; *entry; entry++) {
        free(*entry);
    }
    return status;
}

/* The handler of SIGBUS finds the file by the address of the fault. */
#include "mapping_faults.h"

#include "temporary.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_FILES = 8 /* more than any subcommand maps at once */
};

static struct {
    const char *start; /* NULL if the entry is free */
    size_t bytes;
    const char *path;
} files[MOST_FILES];

/* Several threads may fault at once. The first reports it, and the others wait for the exit. */
static void report_and_exit(const char *path) {
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&reported)) {
        pause();
    }
    temporary_remove_all();
    const char *const parts[] = {"surefft: ", path,
                                 " was truncated while it was in use, or its disk failed\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0) {
            break;
        }
    }
    _exit(EXIT_FAILURE);
}

static void handle_fault(int number, siginfo_t *fault, void *context) {
    (void)context;
    const bool has_address = fault->si_code > 0; /* a signal that was sent has none */
    for (int i = 0; has_address && i < MOST_FILES; i++) {
        if ((uintptr_t)fault->si_addr - (uintptr_t)files[i].start < files[i].bytes) {
            report_and_exit(files[i].path);
        }
    }
    temporary_handle_signal(number);
}

static void replace_entry(const char *old_start, const char *start, size_t bytes,
                          const char *path) {
    for (int i = 0; i < MOST_FILES; i++) {
        if (files[i].start == old_start) {
            files[i].start = start;
            files[i].bytes = bytes;
            files[i].path = path;
            return;
        }
    }
}

void mapping_faults_watch(const char *start, size_t bytes, const char *path) {
    replace_entry(NULL, start, bytes, path);
    const struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
}

void mapping_faults_forget(const char *start) {
    replace_entry(start, NULL, 0, NULL);
}

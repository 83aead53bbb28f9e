/* How a benchmark fails: one line on the standard error, and an exit status. */
#ifndef BENCH_FAILURE_H
#define BENCH_FAILURE_H

#include <err.h>
#include <stdbool.h>
#include <surefft.h>

/* Beside EXIT_SUCCESS and EXIT_FAILURE: the arguments or the suite cannot be used. */
enum {
    EXIT_USAGE = 2
};

/* Prints the program's name and the message, and is false. */
#define FAIL(...) (warnx(__VA_ARGS__), false)

static inline bool bench_succeeded(surefft_status status) {
    return status == SUREFFT_OK || FAIL("%s", surefft_last_error());
}

#endif

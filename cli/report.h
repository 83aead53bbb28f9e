/* How the command fails: one line on standard error, and an exit status. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <stdbool.h>
#include <surefft.h>

/* Beside EXIT_SUCCESS and EXIT_FAILURE: the command line itself could not be read. */
enum {
    EXIT_USAGE = 2
};

__attribute__((format(printf, 1, 2))) void report(const char *format, ...);

/* Reports and is false, for `return FAIL(...)`. A macro, so that analysers see the value. */
#define FAIL(...) (report(__VA_ARGS__), false)

/* Reports the library's own message if the status is a failure. */
static inline bool succeeded(surefft_status status) {
    return status == SUREFFT_OK || FAIL("%s", surefft_last_error());
}

#endif

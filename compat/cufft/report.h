/* Failures and the log. Many cuFFT programs ignore every result, so a failure is also printed. */
#ifndef DROPIN_REPORT_H
#define DROPIN_REPORT_H

#include "types.h"

#include <surefft.h>

/* Keeps the cause and remedy of this thread's failure, for report() to print. */
__attribute__((format(printf, 1, 2))) void keep_message(const char *format, ...);

/* A macro, so that analysers see the value. */
#define FAIL(code, ...) (keep_message(__VA_ARGS__), (code))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const result tried = (call);                                                               \
        if (tried != RESULT_SUCCESS) {                                                             \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

#define REQUIRE(pointer, name)                                                                     \
    TRY((pointer) ? RESULT_SUCCESS                                                                 \
                  : FAIL(RESULT_INVALID_VALUE, "%s is NULL; pass a valid pointer", name))

/* The result for a status of the library, whose message is kept. A failure of the device itself
 * becomes `device_failure`. */
result translate(surefft_status status, result device_failure);

/* Every exported function returns through this. A failure is printed, and may stop the program. */
result report(const char *function, result outcome);

/* Prints a line if SUREFFT_LOG is "plans". */
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);

#endif

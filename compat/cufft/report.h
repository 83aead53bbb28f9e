/* Failures and the log. Many cuFFT programs ignore every result, so a failure is also printed. */
#ifndef DROPIN_REPORT_H
#define DROPIN_REPORT_H

#include "types.h"

#include <surefft.h>

enum {
    MESSAGE_BYTES = 1024
};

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

/* A failure that is kept in case the program ignores it. `function` is NULL if there is none. */
typedef struct {
    const char *function;
    result outcome;
    char message[MESSAGE_BYTES];
} failure;

/* Keeps this thread's failure. A success erases the one that was kept. */
void failure_keep(failure *kept, const char *function, result outcome);

/* For a run that is refused after that failure. It returns only if SUREFFT_STRICT is "0". */
void stop_after(const failure *ignored, const char *function);

/* Prints a likely mistake that cuFFT lets pass. Like a failure, it may stop the program. */
__attribute__((format(printf, 1, 2))) void warn(const char *format, ...);

/* Prints a line if SUREFFT_LOG is "plans". */
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);

#endif

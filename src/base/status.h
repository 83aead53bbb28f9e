/* Failures: a status for the program, and a message for its user, kept for each thread. */
#ifndef SF_STATUS_H
#define SF_STATUS_H

#include "surefft.h"

enum {
    SF_MESSAGE_BYTES = 1024
};

void sf_set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message and yields the status: `return SF_FAIL(status, "rank is %d", rank);`. */
#define SF_FAIL(status, ...) (sf_set_message(__VA_ARGS__), (surefft_status)(status))

#define SF_OUT_OF_MEMORY(bytes, purpose)                                                           \
    SF_FAIL(SUREFFT_ERROR_MEMORY, "out of host memory: %zu bytes are needed for %s; free some",    \
            (size_t)(bytes), purpose)

/* Returns a failure to the caller. Only for functions that hold nothing to release. */
#define SF_TRY(call)                                                                               \
    do {                                                                                           \
        const surefft_status tried = (call);                                                       \
        if (tried != SUREFFT_OK) {                                                                 \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

/* A failure kept for later, or for another thread. */
typedef struct {
    surefft_status status;
    char message[SF_MESSAGE_BYTES];
} sf_outcome;

void sf_outcome_keep(sf_outcome *outcome, surefft_status status);
surefft_status sf_outcome_report(const sf_outcome *outcome);

#endif

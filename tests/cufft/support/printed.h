/* Listens to what the drop-in prints on standard error. */
#ifndef PRINTED_H
#define PRINTED_H

#include "test.h"
#include "types.h"

void printed_begin(void);

/* All since printed_begin; valid until the next. */
const char *printed_end(void);

bool expect_refusal(result got, result wanted, const char *words, const char *file, int line);

/* The call must give that result, and print one line that has the words. */
#define EXPECT_REFUSAL(call, wanted, words)                                                        \
    (printed_begin(), expect_refusal(call, wanted, words, __FILE__, __LINE__))

#define CUFFT(call) EXPECT((call) == RESULT_SUCCESS)

#endif

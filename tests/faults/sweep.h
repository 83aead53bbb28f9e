/* Fails every allocation, and every call to the driver or NVRTC, in its turn. A scenario is played
 * once for each such point and way of failing, and each time:
 *
 *   - the step that meets the failure reports it with the right status, or is not harmed by it;
 *   - the same step succeeds when it is tried again, and the scenario checks its own results;
 *   - the current context is kept, and nothing is leaked on the host or on a GPU.
 *
 * Unless SUREFFT_TEST_EVERY_POINT is set, a call fails in only one of its two ways. In a long
 * scenario so does an allocation, and of points that look alike only the first and last fail. */
#ifndef SWEEP_H
#define SWEEP_H

#include "cuda_calls.h"

typedef struct {
    const char *name;
    void (*play)(void *subject); /* it frees all that it makes */
    void *subject;
    const char *landmark; /* a driver call that must occur, and always fails; NULL on the CPU */
    bool cold;            /* the GPUs are reset before each round, so that kernels are loaded */
    bool without_context; /* none is current; otherwise it is the first GPU's primary one */
    bool frees;           /* its steps free GPU memory, which is lost if its context fails them */
    bool has_extras; /* its steps do work that they can do without, whose failure is no error */
} scenario;

void sweep(scenario played);

/* Only what happens inside a step can fail. */
#define STEP(call)                                                                                 \
    do {                                                                                           \
        step_begin();                                                                              \
    } while (step_is_repeated(call, #call))

void step_begin(void);
bool step_is_repeated(surefft_status status, const char *call);

#endif

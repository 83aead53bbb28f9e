/* A step is one plan of the library, with what it takes to run that plan on bare pointers. */
#ifndef FFTW_DROPIN_STEP_H
#define FFTW_DROPIN_STEP_H

#include "report.h"
#include "request.h"

#include "device/shortcut.h"

typedef struct {
    sf_shortcut shortcut; /* its `run` is NULL until the step is made */
    surefft_plan *plan;
    bool backward;
    size_t bytes[2], offsets[2]; /* by side */
    char *token;
} step;

static inline void require(surefft_status status) {
    if (status != SUREFFT_OK) {
        stop("an FFTW call failed: %s", surefft_last_error());
    }
}

/* Returns false if no single plan does what is asked. Too little memory stops the program. */
bool step_create(const request *asked, bool in_place, step *made);

/* Returns false, with nothing written, if the two arrays overlap in a way that was not planned. */
bool step_run(const step *planned, real *in, real *out);

/* A step that is all zero is allowed. */
void step_destroy(step *planned);

#endif

/* The headers' constants, as attributes of the module under their names without "SUREFFT_". */
#include "plan.h"

#include <surefft_pairs.h>

#define CONSTANT(name)                                                                             \
    { #name, SUREFFT_##name }

static const struct {
    const char *name;
    long value;
} constants[] = {
    CONSTANT(MAX_RANK),

    CONSTANT(COMPLEX),
    CONSTANT(REAL),
    CONSTANT(DCT1),
    CONSTANT(DCT2),
    CONSTANT(DCT3),
    CONSTANT(DCT4),
    CONSTANT(DST1),
    CONSTANT(DST2),
    CONSTANT(DST3),
    CONSTANT(DST4),

    CONSTANT(F32),
    CONSTANT(F64),
    CONSTANT(F16),
    CONSTANT(BF16),

    CONSTANT(NORM_BACKWARD),
    CONSTANT(NORM_ORTHO),
    CONSTANT(NORM_FORWARD),

    CONSTANT(NO_WINDOW),
    CONSTANT(HANN),
    CONSTANT(HAMMING),
    CONSTANT(BLACKMAN),
    CONSTANT(CUSTOM_WINDOW),

    CONSTANT(NO_CONVOLUTION),
    CONSTANT(CIRCULAR),
    CONSTANT(FULL),
    CONSTANT(SAME),
    CONSTANT(VALID),
    CONSTANT(CAUSAL),

    CONSTANT(IN_PLACE),
    CONSTANT(FORWARD_ONLY),
    CONSTANT(INVERSE_ONLY),
    CONSTANT(OVERWRITE_INPUT),
    CONSTANT(SIGNAL_STRIDED),
    CONSTANT(CALLER_SCRATCH),
    CONSTANT(DRY_RUN),
    CONSTANT(MEASURE),
    CONSTANT(CENTERED),
    CONSTANT(POWER),
    CONSTANT(MAGNITUDE),
    CONSTANT(ORTHOGONALIZE),
    CONSTANT(NO_ORTHOGONALIZE),
    CONSTANT(CORRELATE),
    CONSTANT(SPECTRUM_GIVEN),
    CONSTANT(COMPILE_AS_NEEDED),
    CONSTANT(COMPILE_IN_BACKGROUND),
    CONSTANT(COMPILE_NEVER),
    CONSTANT(ADJOINT),
    CONSTANT(CENTERED_SIGNAL),

    CONSTANT(SIGNAL),
    CONSTANT(SPECTRUM),
    CONSTANT(RESULT),

    CONSTANT(UPPER),
    CONSTANT(UPPER_DIAG),
    CONSTANT(LOWER),
    CONSTANT(LOWER_DIAG),

    CONSTANT(PAIRS_LAGS),
    CONSTANT(PAIRS_PEAK),
    CONSTANT(PAIRS_SPECTRA),
    CONSTANT(PAIRS_COHERENCE),

    CONSTANT(PAIRS_TRIANGLE),
    CONSTANT(PAIRS_RECTANGLE),
    CONSTANT(PAIRS_LIST),

    CONSTANT(PAIRS_CIRCULAR),
    CONSTANT(PAIRS_CONJUGATE_FIRST),
    CONSTANT(PAIRS_REMOVE_MEAN),
    CONSTANT(PAIRS_WHITEN),
    CONSTANT(PAIRS_NORMALISE),
    CONSTANT(PAIRS_MASKED),
    CONSTANT(PAIRS_LIMIT_LAG),

    /* The operations of plan_run are the extension's own. */
    {"FORWARD", FORWARD},
    {"INVERSE", INVERSE},
    {"TRANSFORM_FILTER", TRANSFORM_FILTER},
    {"CONVOLVE", CONVOLVE},
};

int add_constants(PyObject *module) {
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++) {
        if (PyModule_AddIntConstant(module, constants[i].name, constants[i].value) != 0) {
            return -1;
        }
    }
    return 0;
}

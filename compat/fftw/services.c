/* The allocators, the version, and the settings of FFTW's planner. */
#include "precision.h"

#include <stdint.h>
#include <stdlib.h>

enum {
    ALLOCATION_ALIGNMENT = 64, /* a cache line */
    FFTW_VECTOR_BYTES = 16     /* the alignment that fftw_alignment_of measures */
};

/* A program reserves as many bytes for each of these as FFTW's own has, so they are kept short. */
const char API(version)[] = "fftw-3.3.10";
const char API(cc)[] = "";
const char API(codelet_optim)[] = "";

_Atomic int API(surefft_threads) = 1;

static void *allocate(size_t count, size_t element_bytes) {
    size_t bytes = 0;
    void *memory = NULL;
    if (__builtin_mul_overflow(count, element_bytes, &bytes) ||
        posix_memalign(&memory, ALLOCATION_ALIGNMENT, bytes ? bytes : 1) != 0) {
        return NULL;
    }
    return memory;
}

void *API(malloc)(size_t n) {
    return allocate(n, 1);
}

real *API(alloc_real)(size_t n) {
    return allocate(n, sizeof(real));
}

pair *API(alloc_complex)(size_t n) {
    return allocate(n, sizeof(pair));
}

void API(free)(void *p) {
    free(p);
}

int API(alignment_of)(real *p) {
    return (int)((uintptr_t)p % FFTW_VECTOR_BYTES);
}

/* Planning times nothing, so there is nothing to limit. */
void API(set_timelimit)(double seconds) {
    (void)seconds;
}

void API(cleanup)(void) {
    API(surefft_threads) = 1;
}

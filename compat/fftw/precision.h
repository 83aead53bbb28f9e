/* Every file of the drop-in is compiled once for each precision. These names tell the two apart. */
#ifndef FFTW_DROPIN_PRECISION_H
#define FFTW_DROPIN_PRECISION_H

#pragma GCC visibility push(default)
#include <fftw3.h>
#pragma GCC visibility pop

#define EXPORTED __attribute__((visibility("default")))

#if DROPIN_SINGLE
typedef float real;
#define API(name) fftwf_##name
#define PREFIX "fftwf"
#define LEGACY_PREFIX "sfftw"
#else
typedef double real;
#define API(name) fftw_##name
#define PREFIX "fftw"
#define LEGACY_PREFIX "dfftw"
#endif

typedef API(complex) pair;
typedef API(plan) handle;

/* Defines a subroutine for legacy Fortran, with each of the endings that compilers give to names.
 */
#define LEGACY(name, ...)                                                                          \
    EXPORTED void legacy_##name(__VA_ARGS__) __asm__(LEGACY_PREFIX "_" #name "_");                 \
    EXPORTED void twice_##name(__VA_ARGS__) __asm__(LEGACY_PREFIX "_" #name "__")                  \
        __attribute__((alias(LEGACY_PREFIX "_" #name "_")));                                       \
    void legacy_##name(__VA_ARGS__)

/* The number of threads that new plans get. It is exported for the companion libraries. */
EXPORTED extern _Atomic int API(surefft_threads);

#endif

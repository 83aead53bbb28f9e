/* NVRTC, loaded when a kernel is first compiled: which one suits the driver and the GPU. */
#ifndef SF_NVRTC_H
#define SF_NVRTC_H

#include "surefft.h"

#include <stdbool.h>

#define SF_NVRTC_FUNCTIONS(X)                                                                      \
    X(nvrtcVersion, (int *, int *))                                                                \
    X(nvrtcGetNumSupportedArchs, (int *))                                                          \
    X(nvrtcGetSupportedArchs, (int *))                                                             \
    X(nvrtcCreateProgram,                                                                          \
      (void **, const char *, const char *, int, const char *const *, const char *const *))        \
    X(nvrtcDestroyProgram, (void **))                                                              \
    X(nvrtcCompileProgram, (void *, int, const char *const *))                                     \
    X(nvrtcGetProgramLogSize, (void *, size_t *))                                                  \
    X(nvrtcGetProgramLog, (void *, char *))                                                        \
    X(nvrtcGetCUBINSize, (void *, size_t *))                                                       \
    X(nvrtcGetCUBIN, (void *, char *))                                                             \
    X(nvrtcGetPTXSize, (void *, size_t *))                                                         \
    X(nvrtcGetPTX, (void *, char *))

enum {
    SF_NVRTC_OUT_OF_MEMORY = 1
};

typedef struct {
#define MEMBER(name, parameters) int(*name) parameters; // NOLINT: not expressions
    SF_NVRTC_FUNCTIONS(MEMBER)
#undef MEMBER
    const char *path; /* NULL if it could not be loaded */
    bool broken;
    int major, minor;
    int architectures[64]; /* rising, then zeros */
} sf_nvrtc;

/* An NVRTC, and what it compiles to for one GPU. */
typedef struct {
    const sf_nvrtc *library;
    bool portable; /* the GPU is newer than NVRTC, so the driver finishes the job from PTX */
    char option[48];
} sf_compiler;

/* Fails if that NVRTC cannot serve the GPU with this driver. */
surefft_status sf_nvrtc_adapt(const sf_nvrtc *library, int architecture, sf_compiler *found);

/* The first NVRTC of the search that sf_nvrtc_adapt accepts. */
surefft_status sf_nvrtc_find(int architecture, sf_compiler *found);

/* Prints all that the search depends on, besides which files there are. */
void sf_nvrtc_describe_search(int architecture, char *text, size_t bytes);

#endif

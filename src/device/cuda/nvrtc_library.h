/* One NVRTC library: opening its file, and compiling with it. The compiling process (subprocess.h)
 * is built from this too, so it knows nothing of the driver. */
#ifndef SF_NVRTC_LIBRARY_H
#define SF_NVRTC_LIBRARY_H

#include "device/cuda/disk_cache.h"

#include <string.h>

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
    X(nvrtcGetPTX, (void *, char *))                                                               \
    X(nvrtcGetLTOIRSize, (void *, size_t *))                                                       \
    X(nvrtcGetLTOIR, (void *, char *))

typedef struct {
#define MEMBER(name, parameters) int(*name) parameters; // NOLINT: not expressions
    SF_NVRTC_FUNCTIONS(MEMBER)
#undef MEMBER
    const char *path; /* NULL if it could not be loaded */
    bool broken;
    int major, minor;
    int architectures[64]; /* rising, then zeros */
} sf_nvrtc;

/* The options that every kernel is compiled with. */
#define SF_NVRTC_STANDARD "--std=c++17"
#define SF_NVRTC_SPACE "--device-as-default-execution-space"

typedef struct {
    const char *target; /* the option that names the architecture. A virtual one gives PTX. */
    bool contracts;     /* as in sf_kernel_spec */
    const char *source;
    int file_count; /* of the files that the source may include */
    const char *const *file_names, *const *file_texts;
    bool has_callbacks; /* a mistake in the source is then the user's */
    bool is_linked;     /* the result is to be LTO-IR */
} sf_nvrtc_job;

static inline bool sf_nvrtc_gives_ptx(const char *target) {
    return strstr(target, "=compute_");
}

/* Fills a zeroed `library`, and leaves its path NULL if the file is no NVRTC. Returns whether the
 * library's companion, which has its built-in functions, was found too. */
bool sf_nvrtc_open(sf_nvrtc *library, const char *path);

/* The caller frees binary->data. */
surefft_status sf_nvrtc_compile(const sf_nvrtc *library, const sf_nvrtc_job *job, sf_blob *binary);

/* Takes an output of NVRTC or of nvJitLink, by the pair of functions for it. It is followed by a
 * null. The caller frees blob->data. */
surefft_status sf_nvrtc_fetch(void *program, int (*get_size)(void *, size_t *),
                              int (*get)(void *, char *), sf_blob *blob);

#endif

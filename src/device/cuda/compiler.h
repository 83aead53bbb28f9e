/* From a kernel's source to its binary for one GPU. */
#ifndef SF_COMPILER_H
#define SF_COMPILER_H

#include "device/cuda/disk_cache.h"
#include "device/gpu/source.h"

#include <limits.h>

/* The NVRTC that compiles for one architecture. */
typedef struct {
    int architecture;
    char text[256];  /* all that decides a kernel's binary, besides its generated source */
    char target[48]; /* as in sf_nvrtc_job */
    char path[PATH_MAX];
} sf_compiler_identity;

/* Loading NVRTC takes longer than a whole plan from cached kernels, so unless `load` is set this
 * trusts a note in the disk cache for as long as the library's file is unchanged. */
surefft_status sf_compiler_identify(int architecture, bool load, sf_compiler_identity *identity);

/* Compiles the source that a kernel's specification printed. The caller frees binary->data. */
surefft_status sf_compile(int architecture, const sf_kernel_spec *spec, const char *source,
                          sf_blob *binary);

/* Where a kernel is compiled. */
typedef enum {
    SF_NOWHERE,
    SF_HERE,
    SF_IN_SUBPROCESS /* this process then neither loads nor calls NVRTC */
} sf_where;

/* Reads a kernel's binary from the disk cache, or else compiles it and adds it there. A binary that
 * is compiled nowhere stays empty. Compiling here brings `compiler` up to date. */
surefft_status sf_binary_obtain(sf_compiler_identity *compiler, const sf_kernel_spec *spec,
                                sf_where where, sf_blob *binary);

#endif

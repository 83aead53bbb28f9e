/* From a kernel's source to its binary for one GPU. */
#ifndef SF_COMPILER_H
#define SF_COMPILER_H

#include "device/cuda/disk_cache.h"
#include "device/gpu/source.h"

/* All that decides a kernel's binary, besides its generated source. */
typedef struct {
    char text[256];
} sf_compiler_identity;

/* Loading NVRTC takes longer than a whole plan from cached kernels, so unless `load` is set this
 * trusts a note in the disk cache for as long as the library's file is unchanged. */
surefft_status sf_compiler_identify(int architecture, bool load, sf_compiler_identity *identity);

/* Compiles a source. `contracts` is as in sf_kernel_spec. The caller frees binary->data. */
surefft_status sf_compile(int architecture, const char *source, bool contracts, sf_blob *binary);

/* Reads a kernel's binary from the disk cache. If it is not there and `may_compile` is set, this
 * compiles it and adds it. Otherwise the binary stays empty. */
surefft_status sf_binary_obtain(int architecture, const sf_kernel_spec *spec, bool may_compile,
                                sf_blob *binary);

#endif

/* nvJitLink, which joins a kernel with callbacks that come as LTO-IR. It is loaded on first use. */
#ifndef SF_LINKER_H
#define SF_LINKER_H

#include "device/cuda/nvrtc.h"

/* Makes one binary, as `with` would have, of the LTO-IR of a kernel and of its callbacks. The
 * kernel's comes first. The caller frees binary->data. */
surefft_status sf_link(const sf_compiler *with, const sf_blob *pieces, int count, sf_blob *binary);

#endif

/* The kernels that run callbacks. */
#ifndef SF_GPU_CALLBACKS_H
#define SF_GPU_CALLBACKS_H

#include "device/gpu/source.h"

/* Describes one of a program's kernels, with the callbacks that it runs. Destroy the result even
 * after a failure. */
surefft_status sf_callbacks_spec(const sf_program *program, int kernel, sf_kernel_spec *spec);
void sf_callbacks_spec_destroy(sf_kernel_spec *spec);

#endif

/* A program on an engine: the `load` and `run` of sf_cuda_backend. */
#ifndef SF_CUDA_PROGRAM_H
#define SF_CUDA_PROGRAM_H

#include "device/device.h"

surefft_status sf_cuda_program_load(const sf_device *device, const sf_program *program,
                                    bool with_scratch, void **engine);
surefft_status sf_cuda_program_run(void *engine, const sf_program *program, const sf_run *run);

#endif

/* A program on an engine: the `create` and `run` of sf_cuda_backend. */
#ifndef SF_CUDA_PROGRAM_H
#define SF_CUDA_PROGRAM_H

#include "plan/backend.h"

surefft_status sf_cuda_program_create(const sf_program *program, const sf_target *target,
                                      int ordinal, bool with_scratch, void **engine);
surefft_status sf_cuda_program_run(void *engine, const sf_program *program, const sf_run *run);

#endif

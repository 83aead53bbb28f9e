/* A GPU: its limits, and the context that a plan works in. */
#ifndef SF_CUDA_DEVICE_H
#define SF_CUDA_DEVICE_H

#include "cuda/driver.h"
#include "plan/target.h"

/* Fails unless the driver, the GPU and an NVRTC for it are all there. Starts no context. */
surefft_status sf_cuda_target(int ordinal, sf_target *target);

surefft_status sf_cuda_describe(int ordinal, surefft_device_info *info);

typedef struct {
    int ordinal;
    cu_context handle;
    cu_id id; /* a reset keeps the handle, but changes this */
} sf_context;

/* The calling thread's context if it is on that GPU, else the GPU's primary context. */
surefft_status sf_context_choose(int ordinal, sf_context *context);

bool sf_context_is_alive(const sf_context *context);

/* Between these two the context is current, and calls that a graph capture would forbid, such as
 * allocations, are allowed and are not captured. */
typedef struct {
    bool pushed;
    int capture_mode;
} sf_visit;

surefft_status sf_context_enter(const sf_context *context, sf_visit *visit);
void sf_context_leave(sf_visit *visit);

/* Returns the status of `call`, made with the context current. */
#define SF_RETURN_IN_CONTEXT(context, call)                                                        \
    do {                                                                                           \
        sf_visit visit;                                                                            \
        SF_TRY(sf_context_enter(context, &visit));                                                 \
        const surefft_status in_context = (call);                                                  \
        sf_context_leave(&visit);                                                                  \
        return in_context;                                                                         \
    } while (0)

#endif

/* A GPU: its limits, and the context that a plan works in. */
#ifndef SF_CUDA_DEVICE_H
#define SF_CUDA_DEVICE_H

#include "device/cuda/driver.h"
#include "device/device.h"

/* Finds the limits and the memory of the GPU with the device's ordinal. It fails unless the driver,
 * the GPU and an NVRTC for it are all there. It starts no context. */
surefft_status sf_cuda_find(sf_device *device);

surefft_status sf_cuda_describe(const sf_device *device, surefft_device_info *info);

typedef struct {
    int ordinal;
    cu_context handle;
    cu_id id; /* a reset keeps the handle, but changes this */
} sf_context;

/* The calling thread's context if it is on that GPU, else the GPU's primary context. A green
 * context is a share of the primary one's multiprocessors, so it gives the primary one too. */
surefft_status sf_context_choose(int ordinal, sf_context *context);

bool sf_context_is_alive(const sf_context *context);

/* Between these two the context is current, and calls that a graph capture would forbid, such as
 * allocations, are allowed and are not captured. A green context of the caller's stays current in
 * place of its primary one, since it has a default stream of its own. */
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

/* Between these two, a green context that is current gives way to its primary one. */
surefft_status sf_green_suspend(bool *suspended);
void sf_green_resume(bool suspended);

/* Returns the status of `call`, which makes streams, events or modules that must outlive any green
 * context of the caller's. */
#define SF_RETURN_OUTSIDE_GREEN(call)                                                              \
    do {                                                                                           \
        bool suspended;                                                                            \
        SF_TRY(sf_green_suspend(&suspended));                                                      \
        const surefft_status outside_green = (call);                                               \
        sf_green_resume(suspended);                                                                \
        return outside_green;                                                                      \
    } while (0)

#endif

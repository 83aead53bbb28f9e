/* Lets a program run on the general kernel until its own kernels are there, and decides when those
 * are compiled and when a plan or a run waits for them. */
#ifndef SF_FALLBACK_H
#define SF_FALLBACK_H

#include "device/cuda/engine.h"
#include "device/gpu/general.h"

/* A program's engine has the kernels of its designs, and then these two if it needs them. */
enum {
    SF_TABLE_KERNEL,
    SF_GENERAL_KERNEL,
    SF_COMMON_KERNELS
};

/* What an engine keeps if it lacked some of its kernels when it was made. It is one allocation. */
struct sf_fallback {
    sf_compiling compiling;
    sf_cuda_engine *device;      /* the state of the plan's device, which counts the general runs */
    atomic_bool has_failed;      /* waiting for the kernels has, and is not tried again */
    _Atomic double lost_until;   /* when the time that queued runs will lose is over */
    atomic_int runs_since_ready; /* that found compiled kernels, and did not load them */
    sf_general_design *general;  /* by design */
    /* By schedule and then by design: the kernel, or NULL if the schedule does not use it. */
    sf_kernel **needed[SF_SCHEDULES];
    double compile_seconds[SF_SCHEDULES], lost_seconds[SF_SCHEDULES];
};

/* Loads those of a program's kernels that the device's setting allows. If some are left, it gives
 * the engine a fallback and fills `bytecode`, which the caller copies to engine->bytecode and
 * destroys. The context must be current. */
surefft_status sf_fallback_load(sf_cuda_engine *engine, const sf_device *device,
                                const sf_program *program, sf_bytecode *bytecode);

/* Before a run of an engine with a fallback, loads what is ready, and asks for what is not or waits
 * for it. If that fails, the general kernel serves and the log says why. */
surefft_status sf_fallback_update(sf_cuda_engine *engine, int schedule, cu_stream stream);

/* Whether any design of a schedule is to run on the general kernel. */
bool sf_fallback_serves_any(const sf_cuda_engine *engine, int schedule);

/* Whether a design is to run on the general kernel. */
static inline bool sf_fallback_serves(const sf_cuda_engine *engine, int kernel) {
    return engine->fallback && (engine->fallback->compiling == SF_COMPILE_NEVER ||
                                !sf_kernel_function(engine->kernels[kernel]));
}

#endif

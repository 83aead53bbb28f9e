// The steps that make the spectra: see pairs/shared/samples.h and spectra.h. A block prepares or
// clears one window, or joins the windows of one signal for some of its bins.
#pragma once

#include "pairs/kernels/common.cuh"

// These steps wait for memory, so a multiprocessor must have room for many threads.
extern "C" __global__ void __launch_bounds__(Variant::threads,
                                             Variant::threads > 32 ? 1024 / Variant::threads : 16)
    surefft_pairs_windows(const sf_pairs_launch launch) {
    const sf_pairs_job *job = &launch.job;
    const long long block = launch.first_block + blockIdx.x;
    if constexpr (Variant::kernel == SF_PREPARE) {
        const sf_samples samples = sf_samples_of(job, block);
        scalar *line = static_cast<scalar *>(job->spectra) + 2 * block * job->pitch;
        for (long long t = samples.count + threadIdx.x; t < 2 * job->pitch; t += Variant::threads) {
            store_samples(&job->method, line, t, 0);
        }
        const bool centres = Variant::centres && samples.count > 0;
        const sf_steps steps = {centres, centres && Variant::detrends, Variant::one_bit,
                                Variant::tapers ? job->taper : nullptr};
        sf_prepare_window(job, block, samples, steps, line);
    } else if constexpr (Variant::kernel == SF_CLEAR) {
        // Blocks that smooth have a spare line each, so there are few, and each takes many windows.
        sf_pairs_job own = *job;
        own.method.smoothing = Variant::smooths ? own.method.smoothing : 0;
        long long window = block;
        do {
            sf_shape_spectrum(&own, window,
                              static_cast<Complex *>(own.spectra) + window * own.pitch,
                              static_cast<Complex *>(own.products) + block * own.pitch);
            window += gridDim.x;
        } while (Variant::smooths && window < own.method.signals * own.method.windows);
    } else {
        const long long parts = sf_joining_blocks(&job->method);
        sf_join_windows(job, block / parts, block % parts, parts);
    }
}

// The kernel that multiplies by a chirp, in any precision.
#pragma once

#include "nodes/kernels/chirp.h"

extern "C" __global__ void __launch_bounds__(SF_ELEMENT_THREADS, 4)
    surefft_chirp(const sf_chirp_job job) {
    sf_chirp_block(&job, blockIdx.x, (int)threadIdx.x, SF_ELEMENT_THREADS);
}

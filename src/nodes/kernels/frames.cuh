// The kernel that cuts or adds frames, in any precision.
#pragma once

#include "nodes/kernels/frames.h"

extern "C" __global__ void __launch_bounds__(SF_ELEMENT_THREADS, 4)
    surefft_frames(const sf_frames_job job) {
    sf_frames_block(&job, blockIdx.x, (int)threadIdx.x, SF_ELEMENT_THREADS);
}

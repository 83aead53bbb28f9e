// The kernel of a chain through the cache: a block does one tile of one pass, as its ticket says.
// Blocks that stayed to draw more tickets were measured to be slower, for want of registers.
// A launch with no groups only clears the counters.
#pragma once

#include "device/gpu/kernels/chain.cuh"
#include "device/gpu/kernels/tickets.cuh"

template <int L = 0>
inline void run_job(const Arguments &arguments, const Job &job) {
    using P = Link<L>;
    if (job.link == L) {
        const Frame frame = frame_of<L>(arguments, job.group, job.slot, job.tile * P::lines);
        if (frame.first_line < frame.end_line) {
            transform(Tile<P>(arguments.pass[L], frame, shared_memory, {}));
        }
    } else if constexpr (L + 1 < Chain::count) {
        run_job<L + 1>(arguments, job);
    }
}

extern "C" __global__ void __launch_bounds__(Link<0>::threads, Link<0>::blocks)
    surefft_pass(const __grid_constant__ Arguments arguments) {
    follow_earlier_kernel();
    const sf_chain_arguments &chain = arguments.chain;
    if (chain.groups == 0) {
        clear_counters<Chain::count, Link<0>::threads>(chain);
        return;
    }
    Job *shared_job = reinterpret_cast<Job *>(shared_memory + Chain::tile_places);
    if (threadIdx.x == 0) {
        const Job drawn = job_for<Chain::count>(chain, take_ticket(chain));
        *shared_job = drawn;
        wait_for_earlier_link<Chain::count>(chain, drawn);
    }
    __syncthreads();
    const Job job = *shared_job;
    run_job(arguments, job);
    if (is_awaited<Chain::count>(chain, job)) {
        // The barrier puts the whole block's stores before the count.
        __syncthreads();
        if (threadIdx.x == 0) {
            raise_count(counter_of<Chain::count>(chain, job.slot, job.link));
        }
    }
}

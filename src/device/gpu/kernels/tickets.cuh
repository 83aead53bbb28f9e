// How the blocks of a chain through the cache share its tiles, and wait for one another.
//
// A block draws a ticket, which stands for one tile. A tile waits only for tiles with earlier
// tickets (see src/device/gpu/tickets.c), and those were drawn by blocks that are running. So the
// earliest unfinished tile can always go on, in whatever order blocks start, and however few fit.
#pragma once

#include "passes/arguments.h"

constexpr unsigned no_link = SF_MAX_CHAIN; // the ticket is a blank

struct alignas(16) Job {
    unsigned link, group, slot, tile;
};

#ifdef __CUDA_ARCH__

// Acquiring also empties the first-level cache, so the loads that follow need no hint.
inline unsigned read_count(const unsigned *counter) {
    unsigned count;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(counter) : "memory");
    return count;
}

inline void raise_count(unsigned *counter) {
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" : : "l"(counter) : "memory");
}

#else

inline unsigned read_count(const unsigned *counter) {
    return *static_cast<const volatile unsigned *>(counter);
}

inline void raise_count(unsigned *counter) {
    atomicAdd(counter, 1U);
}

#endif

inline unsigned take_ticket(const sf_chain_arguments &chain) {
    return atomicAdd(chain.counters, 1U);
}

// Tiles of one link that have been finished in one slot, by all the groups that have had it.
template <unsigned COUNT>
inline unsigned *counter_of(const sf_chain_arguments &chain, unsigned slot, unsigned link) {
    return chain.counters + SF_FIRST_COUNTER + slot * COUNT + link;
}

template <unsigned COUNT, unsigned THREADS>
inline void clear_counters(const sf_chain_arguments &chain) {
    for (unsigned i = threadIdx.x; i < SF_FIRST_COUNTER + chain.slots * COUNT; i += THREADS) {
        chain.counters[i] = 0;
    }
}

template <unsigned COUNT>
inline Job job_for(const sf_chain_arguments &chain, unsigned ticket) {
    unsigned rest = ticket % chain.step_tiles;
    unsigned link = 0;
    for (; link + 1 < COUNT && rest >= chain.link[link].slice_tiles; link++) {
        rest -= chain.link[link].slice_tiles;
    }
    const unsigned step = ticket / chain.step_tiles;
    const unsigned slice = step - link * chain.lag;
    const unsigned group = slice / chain.slices;
    const unsigned tile = slice % chain.slices * chain.link[link].slice_tiles + rest;
    const bool exists =
        step >= link * chain.lag && group < chain.groups && tile < chain.link[link].tiles;
    return {exists ? link : no_link, group, group % chain.slots, tile};
}

// A link follows the one before it. The first follows the last link of the slot's previous group.
template <unsigned COUNT>
inline void wait_for_earlier_link(const sf_chain_arguments &chain, const Job &job) {
    const unsigned earlier = job.link > 0 ? job.link - 1 : COUNT - 1;
    if (job.link >= COUNT || (job.link == 0 && job.group < chain.slots)) {
        return;
    }
    const unsigned count = (job.group / chain.slots + (job.link > 0)) * chain.link[earlier].tiles;
    while (read_count(counter_of<COUNT>(chain, job.slot, earlier)) < count) {
        __nanosleep(100);
    }
}

template <unsigned COUNT>
inline bool is_awaited(const sf_chain_arguments &chain, const Job &job) {
    return job.link + 1 < COUNT ||
           (job.link + 1 == COUNT && job.group + chain.slots < chain.groups);
}

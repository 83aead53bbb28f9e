// How the blocks of a cluster reach one another's shared memory, and wait for one another. Clusters
// exist from sm_90 on. The host's versions are for the emulator.
#pragma once

// The generated source defines this for a kernel whose blocks come in clusters.
#ifndef SF_CLUSTER
#define SF_CLUSTER
#endif

// What the other blocks may rely on after a barrier. Each costs more than the one before it.
enum Completed {
    START,      // this block is running, so its shared memory exists
    READS,      // this block has read all that it will of what they are about to overwrite
    OWN_WRITES, // they can read what this block has written to its own shared memory
    ALL_WRITES  // they can also read what it has written to theirs
};

#if !defined(__CUDA_ARCH__)

template <int COMPLETED>
inline void cluster_barrier() {
    __cluster_barrier_wait();
}

inline char *in_block(char *address, unsigned rank) {
    return static_cast<char *>(__cluster_map_shared_rank(address, rank));
}

#elif __CUDA_ARCH__ >= 900

// A barrier that releases all writes waits for the second-level cache, and the two fences do not.
template <int COMPLETED>
inline void cluster_barrier() {
    constexpr bool has_shared_fence = __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208;
    if constexpr (COMPLETED == START) {
        asm volatile("barrier.cluster.arrive.relaxed.aligned;" : : : "memory");
    } else if constexpr (COMPLETED == READS) {
        asm volatile("fence.acq_rel.cta; barrier.cluster.arrive.relaxed.aligned;" : : : "memory");
    } else if constexpr (COMPLETED == OWN_WRITES && has_shared_fence) {
        asm volatile("fence.release.sync_restrict::shared::cta.cluster;"
                     "barrier.cluster.arrive.relaxed.aligned;"
                     :
                     :
                     : "memory");
    } else {
        asm volatile("barrier.cluster.arrive.aligned;" : : : "memory");
    }
    asm volatile("barrier.cluster.wait.aligned;" : : : "memory");
}

// Returns the same place in the shared memory of the cluster's block with that rank.
inline char *in_block(char *address, unsigned rank) {
    char *there;
    asm("mapa.u64 %0, %1, %2;" : "=l"(there) : "l"(address), "r"(rank));
    return there;
}

#else

template <int COMPLETED>
inline void cluster_barrier() {
    __syncthreads();
}

inline char *in_block(char *address, unsigned) {
    return address;
}

#endif

// Waits for the whole cluster if other blocks are concerned, and otherwise for this block.
template <bool CLUSTER, int COMPLETED>
inline void barrier() {
    if constexpr (CLUSTER) {
        cluster_barrier<COMPLETED>();
    } else {
        __syncthreads();
    }
}

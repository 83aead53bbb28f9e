/* The emulator stands in for libcuda.so.1 and libnvrtc.so.13, and runs the real kernel text on the
 * host. It does whatever a GPU is allowed to do that a program might not expect. Misuse that the
 * real driver reports is reported; misuse that would corrupt data there aborts with a message. A
 * stray access ends in SIGSEGV, and a misaligned one or a signed overflow in SIGILL or SIGTRAP.
 *
 * A kernel is `extern "C" __global__ void`, has one parameter, and shares memory only through
 * `extern __shared__ T shared_memory[]`. prelude.hpp and device_math.hpp hold what it may call.
 * Between 1 and 8 blocks are resident, and a deadlock among them aborts. There are no caches, so a
 * missing fence goes unnoticed. Events measure a made-up time, the same for the same launch.
 *
 * cuInit reads these variables:
 *
 *     SUREFFT_EMULATOR_DRIVER        its version; NVRTC's is 13       13000
 *     SUREFFT_EMULATOR_DEVICES       how many GPUs there are          3
 *     SUREFFT_EMULATOR_ARCHITECTURE  52, 61, 75, 80, 86, 90 or 120    90
 *     SUREFFT_EMULATOR_MEMORY_MIB    the memory of each               81920
 *     SUREFFT_EMULATOR_L2_KIB        the L2 cache that each reports   51200
 *     SUREFFT_EMULATOR_PROCESSORS    and its multiprocessors          132
 *     SUREFFT_EMULATOR_PEERS         GPUs reach others in groups of   2
 *     SUREFFT_EMULATOR_PAGEABLE      1: they reach pageable memory    0
 *     SUREFFT_EMULATOR_SEED          for every order that is chosen   1
 *
 * Tests find the functions below in libcuda.so.1. */
#ifndef EMULATOR_H
#define EMULATOR_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct {
    /* Since the process began. */
    int64_t compiles, module_loads, module_unloads, launches, graph_launches;
    int64_t synchronisations;         /* calls that wait for the device, even if it is idle */
    int64_t peer_bytes, staged_bytes; /* copied between two GPUs: directly, and through the host */
    int64_t
        peak_bytes; /* the most that was allocated on all GPUs, since the counters were last read */
    /* Alive now. Pinned host memory counts among the allocations, but not their bytes. */
    int64_t allocations, allocated_bytes, modules, streams, events, user_objects, graphs;
    int64_t queued; /* operations that have not run yet */
} emulator_counters;

void emulator_read_counters(emulator_counters *copy);

void emulator_seed(uint64_t seed);

/* Sees every call to the driver or NVRTC, on the caller's thread. The emulator allocates only
 * between the two. If `enter` returns a CUresult other than 0, the call fails with it. A call that
 * gives something back, such as cuMemFree, still does so, as when it reports an earlier fault. */
typedef struct {
    int (*enter)(const char *name);
    void (*leave)(void);
} emulator_watcher;

/* NULL stops it. */
void emulator_watch(const emulator_watcher *watcher);

/* Takes safeguards out of correct code, to show that their absence would be noticed: the nth
 * barrier of every block, counting from 1, and every wait for an event. Zeros put them back. */
void emulator_sabotage(int nth_barrier, int event_waits);

/* How the emulator's NVRTC takes part in the above. */
const emulator_watcher *emulator_current_watcher(void);
void emulator_note_compile(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif

/* What differs between timing on a CPU and on a GPU. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include "peer.h"

/* A function that returns false has said why on the standard error. */
typedef struct {
    const char *suite; /* the default one */
    int peer_count;
    const bench_peer *peers[BENCH_MOST_PEERS];
    bool (*open)(const surefft_device_info *device);
    /* Makes copies to and from this host memory fast, if it can. May be NULL. */
    void (*pin)(void *memory, size_t bytes);
    /* Waits for the last variant's threads to stop spinning. May be NULL. */
    void (*settle)(size_t bytes);
    /* These two enclose the work to be timed; the second waits for it. */
    bool (*start_clock)(void);
    bool (*stop_clock)(double *milliseconds);
    /* Reads and writes the array once, and leaves it as it was. */
    bool (*sweep)(void *data, size_t bytes);
} bench_machine;

extern const bench_machine bench_cpu;
extern const bench_machine bench_gpu;

#endif

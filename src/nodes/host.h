/* Runs a GPU plan on arrays in host memory, whatever their size. */
#ifndef SF_HOST_H
#define SF_HOST_H

#include "nodes/exchange.h"

typedef struct sf_host sf_host;

typedef struct {
    const sf_problem *problem;
    const sf_device *devices;
    int device_count;
    int64_t threads;     /* how many pack the pinned buffers; 0 for the default */
    size_t memory_limit; /* for each GPU; 0 for what is free */
    size_t held_bytes;   /* what the plan already has on each GPU */
} sf_host_settings;

/* Plans at once if there is a memory limit, and otherwise at the first run. The problem, its window
 * and the devices must outlive the result. Destroy the result even after a failure. */
surefft_status sf_host_create(const sf_host_settings *settings, sf_host **result);
void sf_host_destroy(sf_host *host);

/* The memory that is kept from one run to the next, on the GPUs and pinned. */
size_t sf_host_bytes(const sf_host *host);

/* Runs on checked regions, after the caller's stream has finished. There is a `run` for each GPU,
 * with the data of its callbacks, and the first has the regions. `spectrum` is NULL, or says
 * where a convolution's spectrum lies on the GPUs. */
surefft_status sf_host_run(sf_host *host, const sf_run *run, const sf_holdings *spectrum,
                           const surefft_run_options *options);

#endif

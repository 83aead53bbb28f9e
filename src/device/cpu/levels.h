/* The instruction sets that the CPU's kernels are built for, and the choice among them. */
#ifndef SF_LEVELS_H
#define SF_LEVELS_H

#include "device/cpu/recipe.h"
#include "device/device.h"

/* One run of a pass. */
typedef struct {
    const sf_pattern *pattern;
    const sf_cpu_recipe *recipe;
    const sf_arguments *arguments;
    const char *tables;
    char *tiles; /* the memory of all the threads */
    int threads;
    bool prefetches; /* its own lines */
    /* Otherwise it has time to fetch these, which a later pass will load and store. */
    struct {
        uintptr_t begin;
        int64_t bytes;
    } upcoming[2];
} sf_cpu_job;

/* Transforms the lines from `first` up to `end`. `memory` is the thread's own, or a team's. */
typedef void sf_cpu_kernel(const sf_cpu_job *job, int64_t first, int64_t end, char *memory);

/* For the widest vectors that the processor has. `threads` is 0 for the default. */
sf_target sf_cpu_target(int64_t threads);

/* Calls the kernel that the job's recipe names. */
sf_cpu_kernel sf_cpu_run;

surefft_status sf_cpu_describe(const sf_device *device, surefft_device_info *info);

#endif

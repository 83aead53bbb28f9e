/* The CPU's back end, and what its kernels are given. */
#ifndef SF_CPU_ENGINE_H
#define SF_CPU_ENGINE_H

#include "device/cpu/recipe.h"
#include "device/device.h"

extern const sf_backend sf_cpu_backend;

/* Computes the tables that only the CPU has. */
sf_table_filler sf_cpu_fill_table;

/* Runs passes and chains on the pool's threads, and cannot fail. Its context is a job that has
 * only the tables, the tiles and the threads. */
extern const sf_runner sf_cpu_runner;

/* ---- levels.c: the instruction sets that the kernels are built for ---- */

/* Memory that is fetched into the cache but never read, so it need not exist. */
typedef struct {
    uintptr_t begin;
    int64_t bytes;
} sf_cpu_span;

/* One run of a pass. */
typedef struct {
    const sf_pattern *pattern;
    const sf_cpu_recipe *recipe;
    const sf_arguments *arguments;
    const char *tables;
    char *tiles;        /* the memory of all the threads */
    int64_t tile_bytes; /* how much of it each thread has */
    int threads;
    bool prefetches; /* the pass fetches its own lines ahead */
    /* A pass that does not prefetch has time to fetch these bytes, which a later pass will use. */
    sf_cpu_span upcoming[2];
    const sf_numbering *numbering; /* by end, of the callbacks */
} sf_cpu_job;

/* Transforms the lines from `first` up to `end`. `memory` is the thread's own, or a team's. */
typedef void sf_cpu_kernel(const sf_cpu_job *job, int64_t first, int64_t end, char *memory);

/* Transforms the only line of a pass, with its tile on the stack, and cannot fail. It is the `run`
 * of an sf_shortcut whose subject is the job. */
typedef surefft_status sf_cpu_line_kernel(const void *subject, const char *from, char *to);

typedef sf_cpu_line_kernel *sf_cpu_line_finder(const sf_cpu_job *job);

/* Returns the target with the widest vectors that the processor has. 0 threads is the default. */
sf_target sf_cpu_target(int64_t threads);

/* Calls the kernel that the job's recipe names. */
sf_cpu_kernel sf_cpu_run;

/* Returns the job's kernel for a lone line, or NULL if it has none. */
sf_cpu_line_finder sf_cpu_line_kernel_of;

surefft_status sf_cpu_describe(const sf_device *device, surefft_device_info *info);

#endif

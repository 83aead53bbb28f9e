/* The plan of pairs behind the public pointer. */
#ifndef SF_API_PAIRS_H
#define SF_API_PAIRS_H

#include "api/buffers.h"
#include "api/structs.h"
#include "pairs/cpu.h"
#include "pairs/gpu.h"

#define SF_FIRST_surefft_pairs_problem SF_SIZE_UP_TO(surefft_pairs_problem, threads)
#define SF_FIRST_surefft_pairs_info SF_SIZE_UP_TO(surefft_pairs_info, device)
#define SF_FIRST_surefft_pairs_run_options SF_SIZE_UP_TO(surefft_pairs_run_options, reserved)

struct surefft_pairs_plan {
    sf_pairs pairs;
    sf_device device; /* of a list, the first */
    sf_pairs_cpu *cpu;
    int gpu_count;
    sf_pairs_gpu *gpus;
    /* A transform of nothing, on the device that holds the buffers: the CPU for a list. It serves
     * allocations, copies and waits. NULL in a dry run. */
    surefft_plan *home;
    size_t table_bytes, scratch_bytes; /* the most on any device */
    char *text;
};

/* Refuses NULL, and a dry run. */
surefft_status sf_pairs_check_ready(const surefft_pairs_plan *plan);

#endif

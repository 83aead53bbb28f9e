/* The plan of pairs behind the public pointer. */
#ifndef SF_API_PAIRS_H
#define SF_API_PAIRS_H

#include "api/devices.h"
#include "api/structs.h"
#include "pairs/node.h"

#define SF_FIRST_surefft_pairs_problem SF_SIZE_UP_TO(surefft_pairs_problem, threads)
#define SF_FIRST_surefft_pairs_info SF_SIZE_UP_TO(surefft_pairs_info, device)
#define SF_FIRST_surefft_pairs_run_options SF_SIZE_UP_TO(surefft_pairs_run_options, reserved)

struct surefft_pairs_plan {
    sf_pairs pairs;
    sf_devices devices;
    sf_pairs_node *node;
    /* The device that holds the buffers. That is the plan's own, or for a list the CPU. */
    sf_devices *holder, cpu_holder;
    size_t table_bytes, scratch_bytes; /* the most on any device */
    char *text;
};

#endif

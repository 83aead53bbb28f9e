/* The plan behind the public pointer, and the checks of buffers that come in its parts. */
#ifndef SF_API_PLAN_H
#define SF_API_PLAN_H

#include "api/devices.h"
#include "nodes/host.h"
#include "nodes/ranks.h"

#include <stdatomic.h>

struct surefft_plan {
    sf_problem problem;
    double *window; /* the plan's copy of a custom window, to which the problem points */
    surefft_callback *callback[2]; /* likewise, by end */
    sf_devices devices;
    sf_split split;
    sf_part *part; /* by device; a lone part is the whole, unless there is a messenger */
    sf_node *node;
    /* By direction. It has the arrays' extents if the plan is a plain one on one device, and `run`
     * if that device has a shortcut, which only the CPU does. */
    sf_shortcut shortcut[2];
    sf_host *host;             /* only on GPUs */
    sf_messenger *messenger;   /* only if the plan is one rank's share of a problem */
    const char *lacks_scratch; /* why the plan has no scratch of its own, or NULL */
    char *text[2];             /* the second, if any, is for while it uses the general kernel */
    atomic_bool on_general;    /* whether its latest run did, or else its first one could */
};

/* As surefft_plan_create. With a messenger, the plan is that rank's share. Its runs and its copies
 * are then collective. */
surefft_status sf_plan_create(const surefft_problem *problem, sf_messenger *messenger,
                              surefft_plan **plan);

/* Returns the status as it is, or for a rank's share, the one on which all the ranks agree. */
static inline surefft_status sf_plan_agree(const surefft_plan *plan, surefft_status status) {
    return plan->messenger ? plan->messenger->agree(plan->messenger->context, status) : status;
}

/* Adds up the use that the plan's devices have made of the general kernel. */
sf_general_use sf_plan_general_use(const surefft_plan *plan);

/* Notes which kernels a run used, for the plan's text. The log reports a change. */
void sf_plan_note_kernels(const surefft_plan *plan, bool general);

/* Refuses a NULL plan, and a side that the plan does not have. */
surefft_status sf_check_side(const surefft_plan *plan, surefft_side side);

/* ---- callbacks.c ---- */

/* Gives the plan copies of the description's callbacks, and points the description at those. */
surefft_status sf_plan_keep_callbacks(surefft_problem *given, surefft_plan *plan);

/* Refuses callbacks that have no code for the plan's device, or cannot work `in_pieces`. */
surefft_status sf_plan_check_callbacks(const surefft_plan *plan, bool in_pieces);

/* Checks the data of the callbacks, and sets it in the run of each device. */
surefft_status sf_plan_find_calls(const surefft_plan *plan, const surefft_run_options *options,
                                  sf_run *runs);

/* ---- parts.c ---- */

surefft_layout sf_part_layout(const sf_problem *part, surefft_side side);

/* Describes any holder's part. `device` is the name to give it. */
surefft_status sf_plan_get_part(const surefft_plan *plan, surefft_side side, int holder,
                                const char *device, surefft_part *part);

/* Passes a status on; for a list, the message of a failure then names the part. */
surefft_status sf_part_blame(const sf_devices *devices, int part, surefft_status status);

/* Reads one part of a buffer. On one device that may be the buffer itself. */
surefft_status sf_part_read(const surefft_plan *plan, int part, const char *name,
                            const surefft_buffer *given, surefft_buffer *buffer);

/* Checks a buffer against one side, and sets that side of each run. An empty part gets zeros. */
surefft_status sf_parts_locate(const surefft_plan *plan, surefft_side side,
                               const surefft_buffer *given, sf_run *runs);

/* Refuses a region that one part's device cannot reach. */
surefft_status sf_part_check_reach(const sf_devices *devices, int part, const char *name,
                                   sf_region region);

/* Refuses memory that is on the wrong device, or that two parts would share. */
surefft_status sf_parts_check_runs(const surefft_plan *plan, const sf_run *runs);

#endif

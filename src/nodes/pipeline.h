/* The order in which pieces of work are gathered, computed and scattered, so that those overlap.
 * Piece r lies in slot r modulo the number of slots. At most one gather and one scatter are under
 * way at any time. With three slots, both are under way while a third piece is computed. */
#ifndef SF_PIPELINE_H
#define SF_PIPELINE_H

#include "surefft.h"

enum {
    SF_MOST_PIPELINE_SLOTS = 3
};

typedef enum {
    SF_START_GATHER,
    SF_FINISH_GATHER,
    SF_COMPUTE,
    SF_START_SCATTER,
    SF_FINISH_SCATTER
} sf_action;

typedef surefft_status sf_actor(void *context, sf_action action, int64_t round);

/* Takes every action for each round, until one fails. */
surefft_status sf_pipeline_run(int64_t rounds, int slots, sf_actor *act, void *context);

#endif

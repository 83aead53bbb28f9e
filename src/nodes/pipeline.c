/* The orders of the actions, for one, two and three slots. */
#include "nodes/pipeline.h"

#include "base/status.h"

/* What is done in round r, and to which piece: r - 1, r or r + 1. */
static const struct {
    sf_action action;
    int shift;
} orders[SF_MOST_PIPELINE_SLOTS][SF_FINISH_SCATTER + 1] = {
    {{SF_FINISH_SCATTER, -1},
     {SF_START_GATHER, 0},
     {SF_FINISH_GATHER, 0},
     {SF_COMPUTE, 0},
     {SF_START_SCATTER, 0}},
    {{SF_START_GATHER, 0},
     {SF_FINISH_GATHER, 0},
     {SF_COMPUTE, 0},
     {SF_FINISH_SCATTER, -1},
     {SF_START_SCATTER, 0}},
    {{SF_FINISH_GATHER, 0},
     {SF_START_GATHER, 1},
     {SF_COMPUTE, 0},
     {SF_FINISH_SCATTER, -1},
     {SF_START_SCATTER, 0}},
};

surefft_status sf_pipeline_run(int64_t rounds, int slots, sf_actor *act, void *context) {
    for (int64_t round = -1; round <= rounds; round++) {
        for (int i = 0; i <= SF_FINISH_SCATTER; i++) {
            const int64_t piece = round + orders[slots - 1][i].shift;
            if (piece >= 0 && piece < rounds) {
                SF_TRY(act(context, orders[slots - 1][i].action, piece));
            }
        }
    }
    return SUREFFT_OK;
}

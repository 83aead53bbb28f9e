/* The GPUs of a plan, and the ordinary programs that run on one of them as part of a larger job. */
#ifndef SF_TEAM_H
#define SF_TEAM_H

#include "cuda/engine.h"

enum {
    SF_MOST_GPUS = 64
};

typedef struct {
    int ordinal;
    sf_target target;
    char name[64];
    sf_cuda_engine *home; /* gives the context, and serves buffers; NULL in a dry run */
} sf_gpu;

/* One GPU may be there several times. */
typedef struct {
    int count;
    sf_gpu *gpu;
} sf_team;

/* How many of the team are that GPU. */
int sf_team_repeats(const sf_team *team, int index);

/* A captured run needs no scratch from its caller, since the graph gets its own. */
surefft_status sf_team_is_capturing(const sf_team *team, cu_stream stream, bool *captured);

/* Before a run on host memory, whose input the stream's earlier work may be filling. */
surefft_status sf_team_finish_stream(const sf_team *team, cu_stream stream);

/* A problem with its program and engine. It owns no scratch, so that units can share some. */
typedef struct {
    sf_problem problem;
    sf_program program;
    void *engine;
} sf_unit;

/* Takes a zeroed unit with its problem filled in. Destroy it even after a failure. */
surefft_status sf_unit_plan(sf_unit *unit, const sf_gpu *gpu);
surefft_status sf_unit_load(sf_unit *unit, const sf_gpu *gpu);
void sf_unit_destroy(sf_unit *unit);

/* `zero` has element zero of each side. A unit that is empty does nothing. */
surefft_status sf_unit_queue(const sf_unit *unit, sf_direction direction, char *const zero[2],
                             char *scratch, cu_stream stream);

/* A description of some of a problem's axes, packed, out of place, and shaped like its spectrum
 * unless they include the real one. Norms multiply, so such steps add up to the problem. */
surefft_problem sf_describe_axes(const sf_problem *problem, sf_axes axes);

#endif

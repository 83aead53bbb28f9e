/* The plan behind the public pointer, and what the files of this folder do with it. */
#ifndef SF_MPI_PLAN_H
#define SF_MPI_PLAN_H

#include "api/services.h"
#include "split/mpi/ranks.h"
#include "split/mpi/route.h"

#include <stdio.h>

enum {
    /* Along each of three axes a piece is as long as the first piece, or one shorter. */
    SF_PIECE_SHAPES = 8,
    SF_DEVICE_NAME_BYTES = sizeof(((surefft_part *)0)->device)
};

/* Two ends of an exchange: the piece in hand, and the place where this rank keeps its part. */
enum {
    SF_IN_PIECE,
    SF_IN_PLACE
};

/* What this rank needs to take a step. */
typedef struct {
    surefft_plan *transforms[SF_PIECE_SHAPES];
    int *peers; /* the other ranks that it exchanges with */
    int peer_count;
} sf_kit;

struct surefft_mpi_plan {
    sf_ranks ranks;          /* on a communicator of its own */
    surefft_problem problem; /* with this rank's device and threads filled in */
    sf_mpi_route route;
    int64_t piece_bytes;
    char (*devices)[SF_DEVICE_NAME_BYTES]; /* by rank */
    bool gpu;
    surefft_plan *device; /* transforms nothing: it allocates, copies and waits */
    sf_kit kits[2][SF_MAX_STEPS];
    size_t table_bytes;
    /* Sizes are set first, and data only if the plan is to run. */
    surefft_buffer work, piece, scratch; /* on the device */
    size_t wire_bytes[2];
    char *wire[2]; /* messages on the host, by SF_IN_PIECE and SF_IN_PLACE */
    size_t request_count;
    MPI_Request *requests;
    char *text;
};

/* Whether the problem's flags allow that direction. */
static inline bool sf_mpi_runs(const surefft_mpi_plan *plan, sf_direction direction) {
    return !(plan->problem.flags &
             (direction == SF_FORWARD ? SUREFFT_INVERSE_ONLY : SUREFFT_FORWARD_ONLY));
}

/* request.c. Collective: checks the problem and the options, and that all ranks have the same. */
surefft_status sf_mpi_read_request(const sf_ranks *ranks, const surefft_problem *given_problem,
                                   const surefft_mpi_options *given_options,
                                   surefft_problem *problem, surefft_mpi_options *options);

/* transforms.c. Plans a step's pieces, and adds what they need to the plan's sizes. */
surefft_status sf_mpi_plan_transforms(surefft_mpi_plan *plan, sf_direction direction, int index);
surefft_status sf_mpi_transform(const surefft_mpi_plan *plan, sf_direction direction, int index,
                                const sf_mpi_block places[SF_PLACES], const sf_mpi_block *piece);

/* exchange.c. Finds a step's peers, and adds what their messages need to the plan's sizes. */
surefft_status sf_mpi_plan_exchanges(surefft_mpi_plan *plan, sf_direction direction, int index);

typedef struct {
    const sf_mpi_step *step;
    const sf_kit *kit;
    int64_t round;
    int end;               /* SF_FROM gathers the piece, and SF_TO scatters it */
    sf_mpi_block block[2]; /* by SF_IN_PIECE and SF_IN_PLACE */
} sf_exchange;

/* Returns only MPI's own failures. That of a copy goes to *own. Once *own is set nothing more is
 * copied, but the messages still go, so that no other rank is left waiting. */
surefft_status sf_mpi_exchange(const surefft_mpi_plan *plan, const sf_exchange *exchange,
                               surefft_status *own);

/* boxes.c. Copies a box between two row-major blocks, each on the host or the plan's device. */
surefft_status sf_mpi_copy_box(const surefft_mpi_plan *plan, const sf_box *box,
                               const sf_mpi_block *to, const sf_mpi_block *from);

/* Whether a box inside a row-major block has no gaps. */
bool sf_block_is_solid(const sf_mpi_block *block, const sf_box *box);

/* buffers.c. Checks that a buffer holds this rank's part, and says where. */
surefft_status sf_mpi_locate(const surefft_mpi_plan *plan, surefft_side side,
                             const surefft_buffer *given, sf_mpi_block *block);
surefft_status sf_mpi_check_ready(const surefft_mpi_plan *plan);

/* print.c. `subject` is a plan. */
void sf_mpi_print(FILE *out, const void *subject);

#endif

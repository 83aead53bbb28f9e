/* A problem whose arrays are spread over several GPUs.
 *
 * A batch is cut between members, and each GPU transforms its own. One transform is cut into slabs
 * along one axis. Each GPU transforms the other axes of its slab, the "rows". Then it takes a share
 * of the lines along the cut axis, the "columns", a piece at a time: it gathers a piece from all
 * the slabs, transforms it, and sends it back, or keeps it if the spectrum stays transposed. */
#ifndef SF_SPREAD_H
#define SF_SPREAD_H

#include "split/pieces.h"

/* One GPU's share. Its scratch holds the middle, and then what the rows need or the slots. */
typedef struct {
    sf_box box[2];
    sf_problem part; /* for its layouts and extents, which is all that the two sides share */
    sf_unit rows;
    sf_pieces columns;
    size_t middle_bytes; /* a slab between the rows and the columns, if no buffer can hold it */
    size_t table_bytes, scratch_bytes;
    char *scratch;
    sf_track track[SF_TRACKS];
    cu_event gate; /* for the caller's stream */
} sf_share;

typedef struct {
    const sf_problem *problem;
    const sf_team *team;
    int axis;        /* the one that is cut; -1 if the first GPU has everything */
    int second_axis; /* along which the columns are shared out; -1 unless these are slabs */
    bool transposed;
    pthread_mutex_t lock; /* held while a run is queued */
    sf_share share[];
} sf_spread;

/* Only decides. The problem and the team must outlive the result, which the caller destroys even
 * after a failure. */
surefft_status sf_spread_plan(const sf_problem *problem, const sf_team *team, sf_spread **result);
void sf_spread_print(FILE *out, const sf_spread *spread);

surefft_status sf_spread_load(sf_spread *spread, bool with_scratch);
void sf_spread_destroy(sf_spread *spread);

/* `runs` has one checked run for each GPU, all with one direction and stream. */
surefft_status sf_spread_run(sf_spread *spread, const sf_run *runs);

#endif

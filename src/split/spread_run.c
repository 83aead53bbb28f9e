/* Queues a run on every GPU of a spread problem. The first track of the first GPU is the hub: a
 * barrier is the hub waiting for every track, and then every track waiting for the hub. A run
 * starts and ends with one, so runs take turns, and whoever waits for one GPU has waited for all.
 * A captured run has tracks and scratch of the graph's own, which fork from the caller's stream. */
#include "base/status.h"
#include "split/spread.h"

typedef struct {
    const sf_spread *spread;
    const sf_run *runs;
    sf_direction direction;
    int stream_owner; /* -1 for a default stream, which every GPU has */
    bool columns_first;
    sf_capture capture;
    const sf_graph_kit *kit[SF_MOST_GPUS];         /* in a capture */
    sf_block from[SF_MOST_GPUS], to[SF_MOST_GPUS]; /* what the columns read and write */
} relay;

/* One GPU's part in a step of the run, with its context current. */
typedef surefft_status step(relay *run, int index);

static surefft_status on_one(relay *run, int index, step *take) {
    SF_RETURN_IN_CONTEXT(&run->spread->team->gpu[index].home->context, take(run, index));
}

static surefft_status on_each(relay *run, step *take) {
    for (int index = 0; index < run->spread->team->count; index++) {
        SF_TRY(on_one(run, index, take));
    }
    return SUREFFT_OK;
}

static const sf_track *tracks_of(const relay *run, int index) {
    return run->kit[index] ? run->kit[index]->track : run->spread->share[index].track;
}

static const sf_track *hub(const relay *run) {
    return tracks_of(run, 0);
}

static surefft_status mark_tracks(relay *run, int index) {
    const sf_track *tracks = tracks_of(run, index);
    for (int track = 0; track < SF_TRACKS && tracks[track].stream; track++) {
        SF_TRY(SF_CUDA(cuEventRecord, tracks[track].event, tracks[track].stream));
    }
    return SUREFFT_OK;
}

static surefft_status gather_at_hub(relay *run, int index) {
    for (; index < run->spread->team->count; index++) {
        const sf_track *tracks = tracks_of(run, index);
        for (int track = 0; track < SF_TRACKS && tracks[track].stream; track++) {
            SF_TRY(SF_CUDA(cuStreamWaitEvent, hub(run)->stream, tracks[track].event, 0));
        }
    }
    return SF_CUDA(cuEventRecord, hub(run)->event, hub(run)->stream);
}

static surefft_status await_event(const relay *run, int index, cu_event event) {
    const sf_track *tracks = tracks_of(run, index);
    for (int track = 0; track < SF_TRACKS && tracks[track].stream; track++) {
        SF_TRY(SF_CUDA(cuStreamWaitEvent, tracks[track].stream, event, 0));
    }
    return SUREFFT_OK;
}

static surefft_status await_hub(relay *run, int index) {
    return await_event(run, index, hub(run)->event);
}

static surefft_status barrier(relay *run) {
    SF_TRY(on_each(run, mark_tracks));
    SF_TRY(on_one(run, 0, gather_at_hub));
    return on_each(run, await_hub);
}

static bool has_stream(const relay *run, int index) {
    return run->stream_owner < 0 || run->stream_owner == index;
}

static surefft_status follow_caller(relay *run, int index) {
    const sf_share *share = &run->spread->share[index];
    if (!has_stream(run, index)) {
        return SUREFFT_OK;
    }
    SF_TRY(SF_CUDA(cuEventRecord, share->gate, run->runs->stream));
    return SF_CUDA(cuStreamWaitEvent, share->track[0].stream, share->gate, 0);
}

static surefft_status claim_kit(relay *run, int index) {
    const sf_spread *spread = run->spread;
    const size_t missing = run->runs[index].scratch.begin ? 0 : spread->share[index].scratch_bytes;
    return sf_claim_for_graph(spread->team->gpu[index].home, &run->capture, missing,
                              spread->second_axis >= 0 ? SF_TRACKS : 1, &run->kit[index]);
}

static surefft_status mark_fork(relay *run, int index) {
    return SF_CUDA(cuEventRecord, tracks_of(run, index)->event, run->runs->stream);
}

/* Waiting for a captured event is what brings a stream into the capture. */
static surefft_status join_capture(relay *run, int index) {
    return await_event(run, index, tracks_of(run, run->stream_owner)->event);
}

static surefft_status precede_caller(relay *run, int index) {
    return has_stream(run, index)
               ? SF_CUDA(cuStreamWaitEvent, run->runs->stream, hub(run)->event, 0)
               : SUREFFT_OK;
}

static char *scratch_of(const relay *run, int index) {
    const sf_share *share = &run->spread->share[index];
    char *given = run->runs[index].scratch.begin;
    const bool has_slack = share->middle_bytes + share->columns.slot_bytes > 0;
    char *own = run->kit[index] ? run->kit[index]->scratch : share->scratch;
    return given ? given + (has_slack ? -(uintptr_t)given % SF_ALIGNMENT : 0) : own;
}

static char *after_middle(const relay *run, int index) {
    char *scratch = scratch_of(run, index);
    return scratch ? scratch + run->spread->share[index].middle_bytes : NULL;
}

/* The spectrum's side of the rows. */
static char *middle_of(const relay *run, int index) {
    const bool staged = run->spread->share[index].middle_bytes > 0 &&
                        (run->spread->transposed || run->columns_first);
    return staged ? scratch_of(run, index) : run->runs[index].side[SUREFFT_SPECTRUM].zero;
}

static surefft_status queue_rows(relay *run, int index) {
    const sf_share *share = &run->spread->share[index];
    char *const zero[2] = {run->runs[index].side[SUREFFT_SIGNAL].zero, middle_of(run, index)};
    return sf_unit_queue(&share->rows, run->direction, zero, after_middle(run, index),
                         tracks_of(run, index)->stream);
}

static surefft_status queue_columns(relay *run, int index) {
    const sf_share *share = &run->spread->share[index];
    for (int64_t number = 0; number < share->columns.count; number++) {
        const size_t track = (size_t)(number % SF_TRACKS);
        const sf_piece piece = sf_pieces_get(
            &share->columns, number, after_middle(run, index) + track * share->columns.slot_bytes);
        SF_TRY(sf_piece_queue(&piece, run->direction, run->from, run->to, run->spread->team->count,
                              tracks_of(run, index)[track].stream));
    }
    return SUREFFT_OK;
}

/* A complex inverse in natural order takes the rows first too, and so needs no middle: its columns
 * work in place on the signal. */
static void find_blocks(relay *run, int index) {
    const sf_share *share = &run->spread->share[index];
    const sf_region *sides = run->runs[index].side;
    /* A graph cannot hold the driver's copies between named contexts. */
    cu_context context =
        run->capture.active ? NULL : run->spread->team->gpu[index].home->context.handle;
    const sf_block spectrum = {share->box[SUREFFT_SPECTRUM], share->part.side[SUREFFT_SPECTRUM],
                               sides[SUREFFT_SPECTRUM].zero, context};
    sf_block middle = {share->box[SUREFFT_SIGNAL], share->rows.problem.side[SUREFFT_SPECTRUM],
                       middle_of(run, index), context};
    if (run->spread->problem->real_axis >= 0) {
        const int axis = run->spread->problem->real_axis;
        middle.box.length[axis] = run->spread->problem->side[SUREFFT_SPECTRUM].length[axis];
    }
    if (run->direction == SF_INVERSE && !run->columns_first) {
        middle.first = sides[SUREFFT_SIGNAL].zero;
    }
    run->from[index] = run->columns_first ? spectrum : middle;
    run->to[index] = run->direction == SF_FORWARD ? spectrum : middle;
}

static surefft_status start(relay *run) {
    if (run->capture.active) {
        SF_TRY(on_each(run, claim_kit));
        SF_TRY(on_one(run, run->stream_owner, mark_fork));
        SF_TRY(on_each(run, join_capture));
    } else {
        SF_TRY(on_each(run, follow_caller));
    }
    /* Even in a capture, where the tracks may still hold half of a run that failed. */
    return barrier(run);
}

static surefft_status queue_steps(relay *run) {
    SF_TRY(start(run));
    for (int index = 0; run->spread->second_axis >= 0 && index < run->spread->team->count;
         index++) {
        find_blocks(run, index);
    }
    SF_TRY(on_each(run, run->columns_first ? queue_columns : queue_rows));
    if (run->spread->second_axis >= 0) {
        SF_TRY(barrier(run));
        SF_TRY(on_each(run, run->columns_first ? queue_rows : queue_columns));
    }
    SF_TRY(barrier(run));
    return on_each(run, precede_caller);
}

static surefft_status drain(relay *run, int index) {
    const sf_track *tracks = tracks_of(run, index);
    for (int track = 0; track < SF_TRACKS && tracks[track].stream; track++) {
        sf_driver.cuStreamSynchronize(tracks[track].stream);
    }
    return SUREFFT_OK;
}

static surefft_status find_context(const sf_team *team, cu_stream stream, cu_context *context) {
    SF_RETURN_IN_CONTEXT(&team->gpu[0].home->context, SF_CUDA(cuStreamGetCtx, stream, context));
}

static surefft_status find_stream_owner(const sf_team *team, cu_stream stream, int *owner) {
    *owner = -1;
    if ((uintptr_t)stream <= CU_STREAM_PER_THREAD) {
        return SUREFFT_OK;
    }
    cu_context context = NULL;
    SF_TRY(find_context(team, stream, &context));
    for (*owner = 0; *owner < team->count; ++*owner) {
        if (team->gpu[*owner].home->context.handle == context) {
            return SUREFFT_OK;
        }
    }
    return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                   "the stream belongs to none of the plan's devices, or to another context; pass "
                   "a stream of one of them, or NULL");
}

/* A default stream that is capturing stands for itself alone. */
static surefft_status find_capture(relay *run, int index) {
    SF_TRY(sf_capture_find(run->runs->stream, &run->capture));
    run->stream_owner = run->capture.active ? index : run->stream_owner;
    return SUREFFT_OK;
}

surefft_status sf_spread_run(sf_spread *spread, const sf_run *runs) {
    int owner;
    SF_TRY(find_stream_owner(spread->team, runs->stream, &owner));
    relay run = {
        .spread = spread, .runs = runs, .direction = runs->direction, .stream_owner = owner};
    run.columns_first = spread->second_axis >= 0 && run.direction == SF_INVERSE &&
                        (spread->transposed || spread->problem->real_axis >= 0);
    for (int index = 0; index < spread->team->count && !run.capture.active; index++) {
        SF_TRY(has_stream(&run, index) ? on_one(&run, index, find_capture) : SUREFFT_OK);
    }
    pthread_mutex_lock(&spread->lock);
    sf_outcome outcome;
    sf_outcome_keep(&outcome, queue_steps(&run));
    /* Half a run has no barrier at its end, and the caller may now free its buffers. */
    for (int index = 0; outcome.status && !run.capture.active && index < spread->team->count;
         index++) {
        (void)on_one(&run, index, drain);
    }
    pthread_mutex_unlock(&spread->lock);
    return sf_outcome_report(&outcome);
}

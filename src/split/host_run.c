/* Takes a host array through its trips. Between them the data stays in the output, except that a
 * real inverse, whose output is too small for that, works in its input until the last trip. */
#include "base/integers.h"
#include "base/pool.h"
#include "base/status.h"
#include "cuda/memory.h"
#include "split/host.h"
#include "split/packing.h"

#include <stdlib.h>

/* More than this many only compete for the memory's bandwidth. */
enum {
    MOST_THREADS = 16
};

typedef struct {
    sf_host *host;
    const surefft_run_options *options;
    sf_direction direction;
    bool backwards; /* the trip with the real axis comes last */
    bool pinned;
    int threads;
    sf_block input, output;
} voyage;

static int64_t packed_bytes(const voyage *run, const sf_block *block) {
    return sf_box_count(&block->box) * block->layout.width * run->host->problem->scalar_bytes;
}

/* Whether the input must be copied first: because a piece's output could land on another's input,
 * or because the trips would work in an input that has to be kept. */
static bool needs_copy(const voyage *run) {
    const sf_problem *problem = run->host->problem;
    const sf_trips *trips = &run->host->trips;
    if (problem->in_place) {
        sf_axes cut = 0;
        for (int axis = 0; axis < problem->given.rank; axis++) {
            cut |= trips->pieces->cuts.cuts[axis] > 1 ? 1U << axis : 0;
        }
        if (!sf_layouts_separate(&problem->side[0], &problem->side[1], cut)) {
            return true;
        }
    }
    const bool given_up = problem->given.flags & (SUREFFT_IN_PLACE | SUREFFT_OVERWRITE_INPUT);
    return run->backwards && trips->count > 1 && (!given_up || problem->overlaps[SUREFFT_SPECTRUM]);
}

static surefft_status copy_input(voyage *run, char **copy) {
    const int64_t bytes = packed_bytes(run, &run->input);
    *copy = malloc((size_t)bytes);
    if (!*copy) {
        return SF_OUT_OF_MEMORY(bytes, "a copy of the input");
    }
    sf_layout packed = run->input.layout;
    sf_layout_pack_like(&packed, &run->host->trips.pieces->unit[0].problem.side[SUREFFT_SPECTRUM]);
    const sf_packing packing = {
        .nest = sf_nest_create(&run->input.layout, &packed, run->host->problem->scalar_bytes),
        .zero = run->input.first,
        .stretch = *copy,
        .bytes = bytes,
    };
    sf_packing_run(&packing, run->threads);
    run->input.layout = packed;
    run->input.first = *copy;
    run->pinned = false;
    return SUREFFT_OK;
}

/* `done` trips have been made. The GPUs take turns at the host's attention. */
static surefft_status make_trip(const voyage *run, int done) {
    sf_host *host = run->host;
    const sf_trips *trips = &host->trips;
    const int trip = run->backwards ? trips->count - 1 - done : done;
    const sf_block *between = run->backwards ? &run->input : &run->output;
    const sf_block *to = trip == 0 ? &run->output : between;
    for (int gpu = 0; gpu < trips->gpus; gpu++) {
        host->ferry[gpu].crossing = (sf_crossing){
            .pieces = &trips->pieces[trip * trips->gpus + gpu],
            .first = gpu,
            .step = trips->gpus,
            .slots = trips->slots[trip],
            .threads = run->threads,
            .direction = run->direction,
            .from = trip == 0 ? run->input : *between,
            .to = *to,
            .pinned = run->pinned,
        };
    }
    const int64_t total = packed_bytes(run, to);
    int64_t delivered = 0;
    for (int gpu = 0; delivered < total; gpu = (gpu + 1) % trips->gpus) {
        const int64_t before = delivered;
        if (!sf_ferry_is_done(&host->ferry[gpu])) {
            SF_TRY(sf_ferry_advance(&host->ferry[gpu], &delivered));
        }
        if (run->options->progress && delivered > before) {
            const double fraction = (done + (double)delivered / (double)total) / trips->count;
            run->options->progress(run->options->progress_context, fraction);
        }
    }
    return SUREFFT_OK;
}

/* All memory is taken before anything is written. Slots can be most of a GPU, so they are not kept
 * between runs. */
static surefft_status make_trips(voyage *run, char **copy) {
    sf_host *host = run->host;
    SF_TRY(sf_host_prepare(host));
    for (int gpu = 0; gpu < host->team->count; gpu++) {
        bool used = false;
        for (int trip = 0; trip < host->trips.count; trip++) {
            used |= gpu < host->trips.pieces[trip * host->team->count].count;
        }
        SF_TRY(used ? sf_ferry_take_slots(&host->ferry[gpu], host->trips.slot_bytes) : SUREFFT_OK);
    }
    SF_TRY(needs_copy(run) ? copy_input(run, copy) : SUREFFT_OK);
    for (int done = 0; done < host->trips.count; done++) {
        SF_TRY(make_trip(run, done));
    }
    for (int gpu = 0; gpu < host->team->count; gpu++) {
        SF_TRY(sf_ferry_free_slots(&host->ferry[gpu]));
    }
    return SUREFFT_OK;
}

surefft_status sf_host_run(sf_host *host, const sf_run *given, const surefft_run_options *options) {
    const sf_problem *problem = host->problem;
    const int64_t threads = problem->given.threads ? problem->given.threads : sf_core_count();
    voyage run = {
        .host = host,
        .options = options,
        .direction = given->direction,
        .backwards = given->direction == SF_INVERSE && problem->real_axis >= 0,
        .pinned = !problem->overlaps[given->direction] && sf_cuda_is_pinned(given->side[0]) &&
                  sf_cuda_is_pinned(given->side[1]),
        .threads = (int)sf_min(threads, MOST_THREADS),
        .input = sf_block_of_side(problem, (surefft_side)given->direction,
                                  given->side[given->direction].zero),
        .output = sf_block_of_side(problem, (surefft_side)!given->direction,
                                   given->side[!given->direction].zero),
    };
    char *copy = NULL;
    pthread_mutex_lock(&host->lock);
    sf_outcome outcome;
    sf_outcome_keep(&outcome, make_trips(&run, &copy));
    if (outcome.status != SUREFFT_OK) {
        sf_host_forget(host);
    }
    pthread_mutex_unlock(&host->lock);
    free(copy);
    return sf_outcome_report(&outcome);
}

/* Chooses the fewest trips, and then pieces, that fit. */
#include "split/trips.h"

#include "base/integers.h"
#include "base/status.h"

#include <stdlib.h>

/* Larger pieces of a strided axis have longer rows; smaller ones start the overlap sooner. */
enum {
    PIECE_BYTES = 64 << 20
};

/* A side that overlaps itself has no order to follow. */
static const sf_layout *model_of(const sf_problem *problem) {
    return &problem->side[problem->overlaps[SUREFFT_SPECTRUM] ? SUREFFT_SIGNAL : SUREFFT_SPECTRUM];
}

/* Groups the axes, the real one first and then from the fastest, and returns how many groups. */
static int group_axes(const sf_problem *problem, int64_t most_bytes,
                      sf_axes groups[SUREFFT_MAX_RANK]) {
    const sf_layout *spectrum = &problem->side[SUREFFT_SPECTRUM];
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(model_of(problem), order);
    int last = 0;
    groups[0] = problem->real_axis >= 0 ? 1U << problem->real_axis : 0;
    for (int i = 0; i < spectrum->rank; i++) {
        const int axis = order[i];
        if (!sf_has_axis(problem->transformed, axis) || axis == problem->real_axis) {
            continue;
        }
        if (spectrum->length[axis] > 1 && sf_layout_count(spectrum, groups[last]) > 1 &&
            sf_pieces_least_bytes(problem, groups[last] | 1U << axis) > most_bytes) {
            groups[++last] = 0;
        }
        groups[last] |= 1U << axis;
    }
    return last + 1;
}

static surefft_status plan_within(sf_trips *trips, const sf_problem *problem, const sf_team *team,
                                  int64_t most_bytes) {
    sf_axes groups[SUREFFT_MAX_RANK];
    const int count = group_axes(problem, most_bytes, groups);
    trips->pieces = calloc((size_t)count * (size_t)team->count, sizeof *trips->pieces);
    if (!trips->pieces) {
        return SF_OUT_OF_MEMORY((size_t)count * (size_t)team->count * sizeof *trips->pieces,
                                "the plan");
    }
    trips->count = count;
    trips->gpus = team->count;
    const sf_box whole = sf_block_of_side(problem, SUREFFT_SPECTRUM, NULL).box;
    for (int trip = 0; trip < count; trip++) {
        const int64_t all = sf_pieces_least_bytes(problem, groups[trip]) *
                            sf_layout_count(&problem->side[SUREFFT_SPECTRUM], ~groups[trip]);
        const int64_t bytes =
            sf_min(sf_min(PIECE_BYTES, most_bytes / SF_TRACKS), all / team->count);
        for (int gpu = 0; gpu < team->count; gpu++) {
            sf_pieces *pieces = &trips->pieces[trip * team->count + gpu];
            pieces->whole = whole;
            SF_TRY(sf_pieces_plan(pieces, problem, groups[trip], model_of(problem), bytes,
                                  &team->gpu[gpu]));
        }
    }
    return SUREFFT_OK;
}

/* Gives each trip as many slots as the tables leave room for, and at least one. */
static void share_out(sf_trips *trips, int64_t room) {
    int64_t slot[SUREFFT_MAX_RANK] = {0};
    int64_t tables = 0;
    int64_t piece = 0;
    for (int trip = 0; trip < trips->count; trip++) {
        int64_t most_tables = 0;
        for (int gpu = 0; gpu < trips->gpus; gpu++) {
            const sf_pieces *pieces = &trips->pieces[trip * trips->gpus + gpu];
            most_tables = sf_max(most_tables, (int64_t)pieces->table_bytes);
            slot[trip] = sf_max(slot[trip], (int64_t)pieces->slot_bytes);
            piece = sf_max(piece, (int64_t)pieces->scratch_offset);
        }
        tables += most_tables;
    }
    int64_t slots = 0;
    for (int trip = 0; trip < trips->count; trip++) {
        const int64_t turns = sf_divide_up(trips->pieces[trip * trips->gpus].count, trips->gpus);
        const int64_t fitting = (room - tables) / sf_max(1, slot[trip]);
        trips->slots[trip] = (int)sf_max(1, sf_min(sf_min(SF_TRACKS, turns), fitting));
        slots = sf_max(slots, trips->slots[trip] * slot[trip]);
    }
    trips->table_bytes = (size_t)tables;
    trips->slot_bytes = (size_t)slots;
    trips->piece_bytes = (size_t)piece;
}

/* The data of the shortest line: a smaller allowance changes nothing. */
static int64_t least_line_bytes(const sf_problem *problem) {
    sf_axes groups[SUREFFT_MAX_RANK];
    int64_t least = INT64_MAX;
    for (int trip = group_axes(problem, 0, groups) - 1; trip >= 0; trip--) {
        least = sf_min(least, sf_pieces_least_bytes(problem, groups[trip]));
    }
    return least;
}

surefft_status sf_trips_plan(sf_trips *trips, const sf_problem *problem, const sf_team *team,
                             size_t room) {
    const int64_t allowed = room < (size_t)SF_MAX_BYTES ? (int64_t)room : SF_MAX_BYTES;
    for (int64_t most_bytes = allowed;; most_bytes /= 2) {
        sf_trips_destroy(trips);
        SF_TRY(plan_within(trips, problem, team, most_bytes));
        share_out(trips, allowed);
        if (trips->table_bytes + trips->slot_bytes <= room ||
            most_bytes <= least_line_bytes(problem)) {
            return SUREFFT_OK;
        }
    }
}

surefft_status sf_trips_load(sf_trips *trips, const sf_team *team) {
    for (int i = 0; i < trips->count * trips->gpus; i++) {
        if (i % trips->gpus < trips->pieces[i].count) {
            SF_TRY(sf_pieces_load(&trips->pieces[i], &team->gpu[i % trips->gpus]));
        }
    }
    return SUREFFT_OK;
}

void sf_trips_destroy(sf_trips *trips) {
    for (int i = 0; i < trips->count * trips->gpus; i++) {
        sf_pieces_destroy(&trips->pieces[i]);
    }
    free(trips->pieces);
    *trips = (sf_trips){0};
}

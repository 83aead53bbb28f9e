/* A measured program is stored and then recalled like any other, so that it is the very program
 * that later plans get. */
#include "tune/tune.h"

#include "problem/token.h"
#include "tune/contest.h"
#include "tune/recall.h"
#include "tune/store.h"

#include <stdlib.h>
#include <string.h>

enum {
    ONE_DIRECTION = SUREFFT_FORWARD_ONLY | SUREFFT_INVERSE_ONLY
};

/* The description as it is, but for what cannot change a pass. */
static sf_key fused_key_of(surefft_problem given, const char *model, uint32_t directions) {
    const uint32_t dropped =
        ONE_DIRECTION | SUREFFT_CALLER_SCRATCH | SUREFFT_TRANSPOSED | SUREFFT_MEASURE;
    given.flags = (given.flags & ~dropped) | directions;
    given.threads = 0;
    given.memory_limit = 0;
    char token[SUREFFT_TOKEN_BYTES];
    sf_token_format(&given, token);
    return sf_key_of(model, token);
}

/* Descriptions that call for the same passes get the same token. Stored entries are found by it, so
 * it may never change. */
static sf_key key_of(const sf_problem *problem, const char *model, uint32_t directions) {
    const surefft_problem *given = &problem->given;
    if (sf_fused_option(given)) {
        return fused_key_of(*given, model, directions);
    }
    const bool may_stage = given->kind == SUREFFT_REAL && !problem->in_place;
    const uint32_t kept = SUREFFT_IN_PLACE | (may_stage ? SUREFFT_OVERWRITE_INPUT : 0);
    surefft_problem plain = surefft_describe(given->kind, given->precision, given->rank,
                                             given->shape, (given->flags & kept) | directions);
    plain.workspace_limit = given->workspace_limit;
    const bool all_in_order = problem->transformed == sf_all_axes(given->rank) &&
                              (problem->real_axis < 0 || problem->real_axis == given->rank - 1);
    sf_problem_list_axes(problem, all_in_order ? 0 : problem->transformed, &plain);
    sf_problem packed;
    const bool packs = sf_problem_create(&plain, &packed) == SUREFFT_OK;
    if (!packs || !sf_layouts_same_strides(&packed.side[0], &problem->side[0])) {
        plain.flags |= SUREFFT_SIGNAL_STRIDED;
        memcpy(plain.signal_strides, given->signal_strides, sizeof plain.signal_strides);
    }
    if (!packs || !sf_layouts_same_strides(&packed.side[1], &problem->side[1])) {
        plain.flags |= SUREFFT_SPECTRUM_STRIDED;
        memcpy(plain.spectrum_strides, given->spectrum_strides, sizeof plain.spectrum_strides);
    }
    char token[SUREFFT_TOKEN_BYTES];
    sf_token_format(&plain, token);
    return sf_key_of(model, token);
}

typedef struct {
    const sf_problem *problem;
    const sf_target *target;
    int ordinal;
    char model[256];
    sf_program *program;
    sf_tuning *tuning;
} request;

/* An entry with times alone says that the default was the fastest. */
static bool apply(const request *r, sf_records records) {
    const bool *runs = r->problem->runs;
    sf_records choices = {0, records.record};
    sf_record times[2] = {0};
    for (int i = 0; i < records.count; i++) {
        const sf_record record = records.record[i];
        if (runs[record.direction] && record.kind == SF_RECORD_TIME) {
            times[record.direction] = record;
        } else if (runs[record.direction]) {
            choices.record[choices.count++] = record;
        }
    }
    for (int direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        if (runs[direction] &&
            (times[direction].tuned_ns == 0 || times[direction].default_ns == 0)) {
            return false;
        }
    }
    if (choices.count > 0 ? !sf_program_recall(r->problem, r->target, choices, r->program)
                          : sf_program_create(r->problem, r->target, r->program) != SUREFFT_OK) {
        return false;
    }
    r->tuning->tuned_seconds = ((double)times[0].tuned_ns + (double)times[1].tuned_ns) / 1e9;
    r->tuning->default_seconds = ((double)times[0].default_ns + (double)times[1].default_ns) / 1e9;
    return true;
}

static bool recall_for(const request *r, uint32_t directions) {
    const sf_key key = key_of(r->problem, r->model, directions);
    sf_records records = {0};
    const bool found = sf_store_find(&key, &records) == SUREFFT_OK && records.count > 0;
    const bool applied = found && apply(r, records);
    r->tuning->passed_over |= found && !applied;
    free(records.record);
    return applied;
}

/* An entry for both directions also serves a plan for one. */
static bool recall(const request *r) {
    const uint32_t directions = r->problem->given.flags & ONE_DIRECTION;
    return recall_for(r, directions) || (directions && recall_for(r, 0));
}

static surefft_status measure(const request *r) {
    const sf_key key = key_of(r->problem, r->model, r->problem->given.flags & ONE_DIRECTION);
    sf_records records = {0};
    surefft_status status = sf_measure(r->problem, r->target, r->ordinal, &records);
    status = status ? status : sf_store_add(&key, records);
    if (status == SUREFFT_OK) {
        sf_outcome_keep(&r->tuning->saving, sf_store_save());
        status = apply(r, records) ? status : sf_program_create(r->problem, r->target, r->program);
    }
    free(records.record);
    return status;
}

static surefft_status create(request *r) {
    static pthread_mutex_t measuring = PTHREAD_MUTEX_INITIALIZER;
    const surefft_problem *given = &r->problem->given;
    /* Whole arrays on the GPU would break a memory limit. */
    const bool measures = (given->flags & (SUREFFT_MEASURE | SUREFFT_DRY_RUN)) == SUREFFT_MEASURE &&
                          given->memory_limit == 0;
    if (r->problem->empty || (!measures && sf_store_is_empty())) {
        return sf_program_create(r->problem, r->target, r->program);
    }
    SF_TRY(SF_CUDA(cuDeviceGetName, r->model, sizeof r->model, r->ordinal));
    if (recall(r)) {
        return SUREFFT_OK;
    }
    if (!measures) {
        return sf_program_create(r->problem, r->target, r->program);
    }
    /* Two measurements would spoil each other, and the first may be of this very problem. */
    pthread_mutex_lock(&measuring);
    const surefft_status status = recall(r) ? SUREFFT_OK : measure(r);
    pthread_mutex_unlock(&measuring);
    return status;
}

surefft_status sf_tuned_program_create(const sf_problem *problem, const sf_target *target,
                                       int ordinal, sf_program *program, sf_tuning *tuning) {
    /* What is passed over on the way must not replace the message of the caller's last failure. */
    sf_outcome earlier;
    sf_outcome_keep(&earlier, SUREFFT_ERROR_DEVICE);
    SF_TRY(create(&(request){problem, target, ordinal, "", program, tuning}));
    sf_outcome_report(&earlier);
    return SUREFFT_OK;
}

void sf_tuning_print(FILE *out, const sf_tuning *tuning) {
    if (tuning->tuned_seconds > 0) {
        fprintf(out, "tuned: measured at %.4g ms, and the default plan at %.4g ms\n",
                1e3 * tuning->tuned_seconds, 1e3 * tuning->default_seconds);
    } else if (tuning->passed_over) {
        fputs("not tuned: the stored entry does not apply\n", out);
    }
    if (tuning->saving.status != SUREFFT_OK) {
        fprintf(out, "not saved: %s\n", tuning->saving.message);
    }
}

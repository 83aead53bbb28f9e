/* A measured program is stored and then recalled like any other, so that it is the very program
 * that later plans get. */
#include "tune/tune.h"

#include "tune/measure.h"
#include "tune/record.h"
#include "tune/store.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const sf_problem *problem;
    const sf_device *device;
    sf_key key;
    sf_program *program;
    sf_tuning *tuning;
} request;

static surefft_status use_default(const request *r) {
    return sf_program_create(r->problem, &r->device->target, NULL, r->program);
}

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
    if (choices.count > 0 ? !sf_program_recall(r->problem, &r->device->target, choices, r->program)
                          : use_default(r) != SUREFFT_OK) {
        return false;
    }
    r->tuning->tuned_seconds = ((double)times[0].tuned_ns + (double)times[1].tuned_ns) / 1e9;
    r->tuning->default_seconds = ((double)times[0].default_ns + (double)times[1].default_ns) / 1e9;
    return true;
}

static bool try_entry(const request *r, const char *entry) {
    sf_records records = {0};
    const bool found = sf_entry_read(entry, &records) == SUREFFT_OK && records.count > 0;
    const bool applied = found && apply(r, records);
    r->tuning->passed_over |= found && !applied;
    free(records.record);
    return applied;
}

/* The entry with the problem's own key comes first. Any other that could serve has its shape. */
static bool recall(const request *r) {
    char shape[SUREFFT_MAX_RANK * 21];
    for (int axis = 0, used = 0; axis < r->problem->rank; axis++) {
        used += sprintf(shape + used, "%s%" PRId64, axis ? "x" : "",
                        r->problem->side[SUREFFT_SIGNAL].length[axis]);
    }
    sf_entries alike = {0};
    (void)sf_store_select(&r->key, shape, &alike);
    const char *own = sf_entries_find(&alike, r->key.text);
    bool applied = own && try_entry(r, own);
    for (int i = 0; i < alike.count && !applied; i++) {
        char token[SUREFFT_TOKEN_BYTES] = "";
        sf_entry_token(alike.entry[i], token);
        applied = alike.entry[i] != own && sf_tuning_token_serves(token, r->problem) &&
                  try_entry(r, alike.entry[i]);
    }
    sf_entries_clear(&alike);
    return applied;
}

static surefft_status measure(const request *r) {
    sf_records records = {0};
    surefft_status status = sf_measure(r->problem, r->device, &records);
    status = status ? status : sf_store_add(&r->key, records);
    if (status == SUREFFT_OK) {
        sf_outcome_keep(&r->tuning->saving, sf_store_save());
        status = apply(r, records) ? status : use_default(r);
    }
    free(records.record);
    return status;
}

static surefft_status create(request *r, bool measures) {
    static pthread_mutex_t measuring = PTHREAD_MUTEX_INITIALIZER;
    const sf_backend *backend = r->device->backend;
    if (!backend || !backend->measure || r->problem->empty ||
        sf_problem_has_callbacks(r->problem) || (!measures && sf_store_is_empty())) {
        return use_default(r);
    }
    surefft_device_info info;
    SF_TRY(backend->describe(r->device, &info));
    r->key = sf_key_of(info.model, sf_tuning_token(r->problem).text);
    if (recall(r)) {
        return SUREFFT_OK;
    }
    if (!measures) {
        return use_default(r);
    }
    /* Two measurements would spoil each other, and the first may be of this very problem. */
    pthread_mutex_lock(&measuring);
    const surefft_status status = recall(r) ? SUREFFT_OK : measure(r);
    pthread_mutex_unlock(&measuring);
    return status;
}

surefft_status sf_tuned_program_create(const sf_problem *problem, const sf_device *device,
                                       bool measures, sf_program *program, sf_tuning *tuning) {
    /* What is passed over on the way must not replace the message of the caller's last failure. */
    sf_outcome earlier;
    sf_outcome_keep(&earlier, SUREFFT_ERROR_DEVICE);
    SF_TRY(create(&(request){problem, device, {""}, program, tuning}, measures));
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

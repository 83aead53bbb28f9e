/* The variants take turns on the same arrays. Each is then checked by outputs that are summed
 * directly, and ours also against every output of the pipeline. */
#include "options/comparison.h"

#include "failure.h"
#include "options/search.h"
#include "parallel.h"
#include "tally.h"
#include "turns.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PEER_TOLERANCE = 10 /* times the bound, which a peer has not promised */
};

typedef struct {
    const bench_machine *machine;
    options_job job;
    options_job plain;                 /* the peer if there is no pipeline */
    pipeline pipelines[VARIANT_SWEEP]; /* by variant */
    bool takes_part[VARIANT_SWEEP + 1];
    bool with_filter;
} comparison;

static const options_job *job_of(const comparison *c, options_variant who) {
    return who == VARIANT_PEER && c->plain.plan ? &c->plain : &c->job;
}

static bool run(const comparison *c, options_variant who) {
    const surefft_buffer *signal = &c->job.buffers[SUREFFT_SIGNAL];
    if (who == VARIANT_SWEEP) {
        return c->machine->sweep(signal->data, signal->bytes);
    }
    const options_job *job = job_of(c, who);
    return c->pipelines[who].job ? pipeline_execute(&c->pipelines[who], c->with_filter)
                                 : job_run(job, c->with_filter && job == &c->job);
}

static bool play(void *subject, double times[BENCH_MOST_TIMES]) {
    const comparison *c = subject;
    bool done = true;
    for (options_variant who = VARIANT_OURS; done && who <= VARIANT_SWEEP; who++) {
        if (c->machine->settle) {
            c->machine->settle(c->job.buffers[SUREFFT_SIGNAL].bytes);
        }
        done = !c->takes_part[who] || (job_restore(job_of(c, who)) && c->machine->start_clock() &&
                                       run(c, who) && c->machine->stop_clock(&times[who]));
    }
    return done;
}

/* Leaves the output on the host, and returns its element zero. */
static const void *run_afresh(const comparison *c, options_variant who, double *error) {
    const options_job *job = job_of(c, who);
    const void *output = job_poison(job) && job_restore(job) && run(c, who) ? job_fetch(job) : NULL;
    *error = output ? verify_samples_error(&job->samples, output) : NAN;
    return output;
}

typedef struct {
    const float *ours, *theirs;
    verify_tally tallies[VERIFY_MAX_WORKERS];
} two_outputs;

static void compare_row(void *context, int worker, verify_row row) {
    two_outputs *job = context;
    double error = 0;
    double energy = 0;
    for (int64_t i = 0, at = row.offset; i < row.count; i++, at += row.step) {
        const double theirs = job->theirs[at];
        error += (job->ours[at] - theirs) * (job->ours[at] - theirs);
        energy += theirs * theirs;
    }
    job->tallies[worker].error += error;
    job->tallies[worker].energy += energy;
}

static double distance_between(const verify_array *array, const void *ours, const void *theirs) {
    two_outputs job = {.ours = ours, .theirs = theirs};
    verify_array_visit(array, compare_row, &job);
    const verify_tally total = verify_tally_sum(job.tallies, VERIFY_MAX_WORKERS);
    return verify_tally_error(&total, 0);
}

static void check_peer(const comparison *c, options_variant who, const void *ours,
                       options_outcome *found) {
    const void *theirs = run_afresh(c, who, &found->error[who]);
    if (!(found->error[who] <= PEER_TOLERANCE * found->bound)) {
        warnx("a peer gave wrong values, so its time is left out");
        found->ms[who] = NAN;
    } else if (c->pipelines[who].job) {
        found->difference = distance_between(&c->job.samples.output, ours, theirs);
        found->right &= found->difference <= (PEER_TOLERANCE + 1) * found->bound;
    }
}

/* After the timing, so that it also sees a plan that goes wrong when it is run again. */
static void check(comparison *c, options_outcome *found) {
    const void *ours = run_afresh(c, VARIANT_OURS, &found->error[VARIANT_OURS]);
    found->right = found->error[VARIANT_OURS] <= found->bound;
    void *kept = c->job.host.data;
    c->job.host.data = malloc(c->job.host.bytes);
    for (options_variant who = VARIANT_SIMPLE; who <= VARIANT_PEER; who++) {
        if (c->takes_part[who] && ours && c->job.host.data) {
            check_peer(c, who, ours, found);
        } else {
            found->ms[who] = NAN;
        }
    }
    free(c->job.host.data);
    c->job.host.data = kept;
}

static void find_pipelines(comparison *c, options_outcome *found) {
    const pipeline_choice simple = search_simple(&c->job);
    const pipeline_choice best = search_best(&c->job, simple);
    const bool differs = best.chunk != simple.chunk || best.late_window;
    c->takes_part[VARIANT_SIMPLE] =
        differs && pipeline_create(&c->pipelines[VARIANT_SIMPLE], &c->job, simple);
    c->takes_part[VARIANT_PEER] = pipeline_create(&c->pipelines[VARIANT_PEER], &c->job, best);
    for (options_variant who = VARIANT_SIMPLE; who <= VARIANT_PEER; who++) {
        found->bytes[who] = c->takes_part[who] ? c->pipelines[who].bytes : NAN;
    }
    char *end = stpcpy(found->peer, "cuFFT");
    const int first = CUFFT_MAX_RANK - c->pipelines[VARIANT_PEER].rank;
    for (int slot = first; slot < CUFFT_MAX_RANK; slot++) {
        end += sprintf(end, "%c%" PRId64, slot == first ? ' ' : 'x', best.lengths[slot]);
    }
    sprintf(end, ", %" PRId64 " at a time%s", best.chunk,
            best.late_window ? ", windowed as spectra" : "");
}

static void plan_plain(comparison *c, options_outcome *found) {
    const surefft_problem *given = &c->job.geometry.problem;
    surefft_problem plain =
        surefft_describe(given->kind == SUREFFT_COMPLEX ? SUREFFT_COMPLEX : SUREFFT_REAL,
                         given->precision == SUREFFT_F64 ? SUREFFT_F64 : SUREFFT_F32, given->rank,
                         given->shape, SUREFFT_FORWARD_ONLY | (given->flags & SUREFFT_IN_PLACE));
    plain.device = given->device;
    plain.axis_count = given->axis_count;
    memcpy(plain.axes, given->axes, sizeof plain.axes);
    c->takes_part[VARIANT_PEER] = job_open(&c->plain, &plain);
    found->bytes[VARIANT_PEER] = c->takes_part[VARIANT_PEER] ? c->plain.bytes : NAN;
    strcpy(found->peer, "our plain forward transform");
}

static void time_and_check(comparison *c, options_outcome *found) {
    double medians[BENCH_MOST_TIMES];
    if (bench_take_turns(play, c, medians)) {
        memcpy(found->ms, medians, sizeof found->ms);
        check(c, found);
    }
}

int options_measure(const bench_machine *machine, bool has_cufft, const surefft_problem *problem,
                    options_outcome outcomes[2]) {
    comparison c = {.machine = machine,
                    .takes_part = {[VARIANT_OURS] = true, [VARIANT_SWEEP] = true}};
    outcomes[0] = (options_outcome){
        false, {NAN, NAN, NAN, NAN}, {NAN, NAN, NAN}, {NAN, NAN, NAN}, NAN, NAN, ""};
    int count = 1;
    if (job_open(&c.job, problem)) {
        outcomes[0].bytes[VARIANT_OURS] = c.job.bytes;
        outcomes[0].bound = c.job.geometry.bound;
        (has_cufft && pipeline_fits(&c.job) ? find_pipelines : plan_plain)(&c, outcomes);
        outcomes[1] = outcomes[0];
        count = problem->convolution ? 2 : 1;
        for (int i = 0; i < count; i++) {
            c.with_filter = i == 1;
            time_and_check(&c, &outcomes[i]);
        }
    }
    pipeline_destroy(&c.pipelines[VARIANT_SIMPLE]);
    pipeline_destroy(&c.pipelines[VARIANT_PEER]);
    job_close(&c.plain);
    job_close(&c.job);
    return count;
}

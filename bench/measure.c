/* A time is the mean of the forward and the inverse transform, each the median of at least 11 runs.
 * The variants take turns run by run, on the same array, which is restored before each turn: so
 * all meet the same clock speed and the same caches. */
#include "measure.h"

#include "failure.h"
#include "samples.h"
#include "timing.h"
#include "turns.h"
#include "values.h"

#include <stdio.h>

enum {
    PEER_TOLERANCE = 1000 /* times the bound: only to see that it did the same transform */
};

static const uint64_t seed = UINT64_C(0x5eed5eed5eed5eed);

typedef enum {
    OURS,
    PEER, /* the first */
    SWEEP = PEER + BENCH_MOST_PEERS,
    VARIANTS
} variant;

typedef struct {
    const bench_setup *setup;
    const bench_case *item;
    const bench_peer *peer[VARIANTS]; /* NULL if it is missing or has failed */
    surefft_plan *plan;
    verify_geometry geometry;
    verify_samples samples;
    surefft_buffer data, pristine, host;
    surefft_buffer spectrum; /* out of place only: `data` is then the signal */
    double ms[VARIANTS];
    bench_result result;
} comparison;

static bool complain(const comparison *job, const char *subject, const char *text) {
    return FAIL("%s %s %s: %s%s", bench_kinds[job->item->problem.kind],
                bench_precisions[job->item->problem.precision], job->item->shape, subject, text);
}

static bool succeeded(const comparison *job, surefft_status status) {
    return status == SUREFFT_OK || complain(job, "", surefft_last_error());
}

static void drop_peer(comparison *job, variant who, const char *reason) {
    complain(job, job->peer[who]->name, reason);
    job->peer[who] = NULL;
}

static bool takes_part(const comparison *job, variant who) {
    return who == OURS || who == SWEEP || job->peer[who];
}

static bool make_plan(comparison *job) {
    surefft_problem problem = job->item->problem;
    problem.device = job->setup->device.device;
    const double start = bench_wall_ms();
    if (!succeeded(job, surefft_plan_create(&problem, &job->plan))) {
        return false;
    }
    job->result.plan_ms = bench_wall_ms() - start;
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    if (!succeeded(job, surefft_plan_get_info(job->plan, &info)) ||
        !succeeded(job, verify_geometry_create(&problem, job->plan, &job->geometry))) {
        return false;
    }
    job->result.workspace = (double)(info.table_bytes + info.scratch_bytes);
    job->result.bound = job->geometry.bound;
    return true;
}

static const surefft_buffer *buffer_of(const comparison *job, int side) {
    return side == SUREFFT_SPECTRUM && bench_is_out_of_place(job->item) ? &job->spectrum
                                                                        : &job->data;
}

static verify_array scalars_of(const comparison *job, const surefft_buffer *buffer) {
    const verify_scalar scalar = job->geometry.side[SUREFFT_SIGNAL].scalar;
    return verify_array_flat((int64_t)buffer->bytes / verify_scalar_bytes(scalar), scalar);
}

static bool make_data(comparison *job) {
    if (bench_is_out_of_place(job->item) &&
        !succeeded(job, surefft_allocate(job->plan, SUREFFT_SPECTRUM, &job->spectrum))) {
        return false;
    }
    if (!succeeded(job, surefft_allocate(job->plan, SUREFFT_SIGNAL, &job->data)) ||
        !succeeded(job, surefft_allocate(job->plan, SUREFFT_SIGNAL, &job->pristine))) {
        return false;
    }
    if (buffer_of(job, SUREFFT_SPECTRUM)->bytes > job->setup->host_bytes ||
        !verify_samples_draw(&job->geometry, VERIFY_FORWARD, seed, &job->samples)) {
        return complain(job, "", "the host has too little memory to check it");
    }
    job->host = surefft_wrap(job->setup->host, job->data.bytes);
    job->host.memory = SUREFFT_MEMORY_HOST;
    const verify_array whole = scalars_of(job, &job->host);
    verify_fill_random(&whole, job->host.data, seed);
    return succeeded(job, surefft_copy_bytes(job->plan, &job->pristine, &job->host));
}

static bool restore(const comparison *job) {
    return succeeded(job, surefft_copy_bytes(job->plan, &job->data, &job->pristine));
}

/* The peer's failure is not the case's. */
static bool run(comparison *job, variant who, verify_direction direction) {
    if (who == SWEEP) {
        return job->setup->machine->sweep(job->data.data, job->data.bytes);
    }
    const surefft_buffer *input = buffer_of(job, (int)direction);
    const surefft_buffer *output = buffer_of(job, !direction);
    if (who == OURS) {
        return succeeded(job, (direction == VERIFY_FORWARD ? surefft_forward : surefft_inverse)(
                                  job->plan, input, output, NULL));
    }
    if (job->peer[who] && !job->peer[who]->run(direction, input->data, output->data)) {
        drop_peer(job, who, " failed to run");
    }
    return true;
}

static bool take_turn(comparison *job, variant who, double *forward_ms, double *inverse_ms) {
    const bench_machine *machine = job->setup->machine;
    if (machine->settle) {
        machine->settle(job->data.bytes);
    }
    return (who == SWEEP || restore(job)) && machine->start_clock() &&
           run(job, who, VERIFY_FORWARD) && machine->stop_clock(forward_ms) &&
           machine->start_clock() && run(job, who, VERIFY_INVERSE) &&
           machine->stop_clock(inverse_ms);
}

_Static_assert(2 * VARIANTS <= BENCH_MOST_TIMES, "each variant has a time for each direction");

static bool play(void *subject, double times[BENCH_MOST_TIMES]) {
    comparison *job = subject;
    for (variant who = OURS; who < VARIANTS; who++) {
        if (takes_part(job, who) && !take_turn(job, who, &times[who], &times[VARIANTS + who])) {
            return false;
        }
    }
    return true;
}

static bool time_all(comparison *job) {
    double medians[BENCH_MOST_TIMES];
    if (!bench_take_turns(play, job, medians)) {
        return false;
    }
    for (variant who = OURS; who < VARIANTS; who++) {
        job->ms[who] = (medians[who] + medians[VARIANTS + who]) / 2;
    }
    job->result.ms = job->ms[OURS];
    job->result.sweep_ms = job->ms[SWEEP];
    return true;
}

/* Otherwise one variant's right answer would still be there for the next. */
static bool poison_spectrum(const comparison *job) {
    surefft_buffer poison = job->host;
    poison.bytes = job->spectrum.bytes;
    const verify_array whole = scalars_of(job, &poison);
    verify_fill_poison(&whole, poison.data);
    return succeeded(job, surefft_copy_bytes(job->plan, &job->spectrum, &poison));
}

/* Runs forward, and fetches only the sampled bins. */
static bool sample_error(comparison *job, variant who, double *error) {
    if ((bench_is_out_of_place(job->item) && !poison_spectrum(job)) || !restore(job) ||
        !run(job, who, VERIFY_FORWARD)) {
        return false;
    }
    char *spectrum = buffer_of(job, SUREFFT_SPECTRUM)->data;
    const size_t scalar_bytes = (size_t)verify_scalar_bytes(job->samples.output.scalar);
    for (int i = 0; i < job->samples.count; i++) {
        const size_t byte = (size_t)job->samples.offsets[i] * scalar_bytes;
        const surefft_buffer from = surefft_wrap(spectrum + byte, 2 * scalar_bytes);
        surefft_buffer to = surefft_wrap((char *)job->host.data + byte, from.bytes);
        to.memory = SUREFFT_MEMORY_HOST;
        if (!succeeded(job, surefft_copy_bytes(job->plan, &to, &from))) {
            return false;
        }
    }
    *error = verify_samples_error(&job->samples, job->host.data);
    return true;
}

/* After the timing, so that it also sees a plan that goes wrong when it is run again. */
static bool check(comparison *job) {
    bench_result *result = &job->result;
    double sampled;
    for (variant who = PEER; who < SWEEP; who++) {
        if (job->peer[who] &&
            !(sample_error(job, who, &sampled) && sampled <= PEER_TOLERANCE * result->bound) &&
            job->peer[who]) {
            drop_peer(job, who, " gave wrong values, so its time is left out");
        }
        if (job->peer[who]) {
            result->each_peer_ms[who - PEER] = job->ms[who];
            result->peer_ms = fmin(result->peer_ms, job->ms[who]);
        }
    }
    if (!sample_error(job, OURS, &sampled) || !run(job, OURS, VERIFY_INVERSE) ||
        !succeeded(job, surefft_copy_bytes(job->plan, &job->host, &job->data))) {
        return false;
    }
    const double returned = verify_distance(&job->geometry.side[SUREFFT_SIGNAL], job->host.data,
                                            seed, job->geometry.points);
    result->error = isnan(sampled) || sampled > returned / 2 ? sampled : returned / 2;
    char errors[128];
    snprintf(errors, sizeof errors, "%.3g in sampled bins, %.3g in the round trip", sampled,
             returned);
    return result->error <= result->bound || complain(job, "wrong: the error is ", errors);
}

static void plan_peers(comparison *job) {
    void *const arrays[2] = {job->data.data, buffer_of(job, SUREFFT_SPECTRUM)->data};
    for (variant who = PEER; who < SWEEP; who++) {
        const bench_peer *peer = job->setup->machine->peers[who - PEER];
        job->peer[who] = job->setup->peer_versions[who - PEER] ? peer : NULL;
        if (job->peer[who] && !peer->plan(&job->geometry, arrays, &job->result.peer_workspace)) {
            drop_peer(job, who, " cannot plan it");
        }
    }
}

bench_result bench_measure(const bench_setup *setup, const bench_case *item) {
    comparison job = {
        .setup = setup,
        .item = item,
        .data = SUREFFT_INIT(surefft_buffer),
        .spectrum = SUREFFT_INIT(surefft_buffer),
        .pristine = SUREFFT_INIT(surefft_buffer),
        .result = {false, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, {NAN, NAN, NAN}},
    };
    if (make_plan(&job) && make_data(&job)) {
        plan_peers(&job);
        job.result.right = time_all(&job) && check(&job);
    }
    for (int i = 0; i < setup->machine->peer_count; i++) {
        if (setup->peer_versions[i]) {
            setup->machine->peers[i]->destroy();
        }
    }
    surefft_free(&job.data);
    surefft_free(&job.spectrum);
    surefft_free(&job.pristine);
    surefft_plan_destroy(job.plan);
    return job.result;
}

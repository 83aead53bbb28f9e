/* A time is the mean of the forward and the inverse transform, each the median of at least 11 runs.
 * The contenders take turns run by run, on the same array, which is restored before each turn: so
 * both meet the same clock speed and the same caches. */
#include "measure.h"

#include "samples.h"
#include "values.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    WARM_UP_RUNS = 2,
    LEAST_RUNS = 11,
    MOST_RUNS = 301,
    ENOUGH_MS = 50,       /* short cases are noisy, so they run on until this much has passed */
    PEER_TOLERANCE = 1000 /* times the bound: only to see that it did the same transform */
};

static const uint64_t seed = UINT64_C(0x5eed5eed5eed5eed);

typedef enum {
    OURS,
    PEER,
    SWEEP,
    CONTENDERS
} contender;

typedef struct {
    const bench_setup *setup;
    const bench_case *item;
    const bench_peer *peer; /* NULL once it has failed */
    surefft_plan *plan;
    verify_geometry geometry;
    verify_samples samples;
    surefft_buffer data, pristine, host;
    bench_result result;
} contest;

static bool complain(const contest *job, const char *subject, const char *text) {
    fprintf(stderr, "surefft-bench: %s %s %s: %s%s\n", bench_kinds[job->item->problem.kind],
            bench_precisions[job->item->problem.precision], job->item->shape, subject, text);
    return false;
}

static bool succeeded(const contest *job, surefft_status status) {
    return status == SUREFFT_OK || complain(job, "", surefft_last_error());
}

static void drop_peer(contest *job, const char *reason) {
    complain(job, job->peer->name, reason);
    job->peer = NULL;
    job->result.peer_ms = NAN;
}

static double wall_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static bool make_plan(contest *job) {
    surefft_problem problem = job->item->problem;
    problem.device = job->setup->device.device;
    const double start = wall_ms();
    if (!succeeded(job, surefft_plan_create(&problem, &job->plan))) {
        return false;
    }
    job->result.plan_ms = wall_ms() - start;
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    if (!succeeded(job, surefft_plan_get_info(job->plan, &info)) ||
        !succeeded(job, verify_geometry_create(&problem, job->plan, &job->geometry))) {
        return false;
    }
    job->result.workspace = (double)(info.table_bytes + info.scratch_bytes);
    job->result.bound = job->geometry.bound;
    return true;
}

static bool make_data(contest *job) {
    if (!succeeded(job, surefft_allocate(job->plan, SUREFFT_SIGNAL, &job->data)) ||
        !succeeded(job, surefft_allocate(job->plan, SUREFFT_SIGNAL, &job->pristine))) {
        return false;
    }
    if (job->data.bytes > job->setup->host_bytes ||
        !verify_samples_draw(&job->geometry, VERIFY_FORWARD, seed, &job->samples)) {
        return complain(job, "", "the host has too little memory to check it");
    }
    job->host = surefft_wrap(job->setup->host, job->data.bytes);
    job->host.memory = SUREFFT_MEMORY_HOST;
    const int scalar_bytes = job->samples.scalar_bytes;
    const verify_array whole =
        verify_array_flat((int64_t)job->host.bytes / scalar_bytes, scalar_bytes);
    verify_fill_random(&whole, job->host.data, seed);
    return succeeded(job, surefft_copy_bytes(job->plan, &job->pristine, &job->host));
}

static bool restore(const contest *job) {
    return succeeded(job, surefft_copy_bytes(job->plan, &job->data, &job->pristine));
}

/* The peer's failure is not the case's. */
static bool run(contest *job, contender who, verify_direction direction) {
    if (who == SWEEP) {
        return job->setup->machine->sweep(job->data.data, job->data.bytes);
    }
    if (who == OURS) {
        return succeeded(job, (direction == VERIFY_FORWARD ? surefft_forward : surefft_inverse)(
                                  job->plan, &job->data, &job->data, NULL));
    }
    if (job->peer && !job->peer->run(direction, job->data.data)) {
        drop_peer(job, " failed to run");
    }
    return true;
}

static bool take_turn(contest *job, contender who, double *forward_ms, double *inverse_ms) {
    const bench_machine *machine = job->setup->machine;
    return (who == SWEEP || restore(job)) && machine->start_clock() &&
           run(job, who, VERIFY_FORWARD) && machine->stop_clock(forward_ms) &&
           machine->start_clock() && run(job, who, VERIFY_INVERSE) &&
           machine->stop_clock(inverse_ms);
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *times, int count) {
    qsort(times, (size_t)count, sizeof *times, compare_times);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
}

static bool time_all(contest *job) {
    double times[CONTENDERS][2][MOST_RUNS] = {0};
    double deadline = 0;
    int runs = -WARM_UP_RUNS;
    for (; runs < LEAST_RUNS || (runs < MOST_RUNS && wall_ms() < deadline); runs++) {
        deadline = runs == 0 ? wall_ms() + ENOUGH_MS : deadline;
        const int slot = runs < 0 ? 0 : runs;
        for (contender who = OURS; who < CONTENDERS; who++) {
            if ((who != PEER || job->peer) &&
                !take_turn(job, who, &times[who][0][slot], &times[who][1][slot])) {
                return false;
            }
        }
    }
    double *results[CONTENDERS] = {&job->result.ms, &job->result.peer_ms, &job->result.sweep_ms};
    for (contender who = OURS; who < CONTENDERS; who++) {
        if (who != PEER || job->peer) {
            *results[who] = (median(times[who][0], runs) + median(times[who][1], runs)) / 2;
        }
    }
    return true;
}

/* Runs forward, and fetches only the sampled bins. */
static bool sample_error(contest *job, contender who, double *error) {
    if (!restore(job) || !run(job, who, VERIFY_FORWARD)) {
        return false;
    }
    const size_t scalar_bytes = (size_t)job->samples.scalar_bytes;
    for (int i = 0; i < job->samples.count; i++) {
        const size_t byte = (size_t)job->samples.offsets[i] * scalar_bytes;
        const surefft_buffer from = surefft_wrap((char *)job->data.data + byte, 2 * scalar_bytes);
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
static bool check(contest *job) {
    bench_result *result = &job->result;
    double sampled;
    if (job->peer &&
        !(sample_error(job, PEER, &sampled) && sampled <= PEER_TOLERANCE * result->bound) &&
        job->peer) {
        drop_peer(job, " gave wrong values, so its time is left out");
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

bench_result bench_measure(const bench_setup *setup, const bench_case *item) {
    contest job = {
        .setup = setup,
        .item = item,
        .peer = setup->peer,
        .data = SUREFFT_INIT(surefft_buffer),
        .pristine = SUREFFT_INIT(surefft_buffer),
        .result = {false, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN},
    };
    if (make_plan(&job) && make_data(&job)) {
        if (job.peer && !job.peer->plan(&job.geometry, job.data.data, &job.result.peer_workspace)) {
            drop_peer(&job, " cannot plan it");
        }
        job.result.right = time_all(&job) && check(&job);
    }
    if (setup->peer) {
        setup->peer->destroy();
    }
    surefft_free(&job.data);
    surefft_free(&job.pristine);
    surefft_plan_destroy(job.plan);
    return job.result;
}

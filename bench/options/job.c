/* Plans, allocates and fills, through the public interface. */
#include "options/job.h"

#include "failure.h"
#include "values.h"

#include <stdlib.h>

static const uint64_t seed = UINT64_C(0x5eed5eed5eed5eed);

static bool is_in_place(const options_job *job) {
    return job->geometry.problem.flags & SUREFFT_IN_PLACE;
}

static surefft_buffer host_for(const options_job *job, surefft_side side) {
    surefft_buffer host = job->host;
    host.bytes = job->buffers[side].bytes;
    return host;
}

/* With random values that depend only on their distance from element zero, or else with poison. */
static bool fill(const options_job *job, surefft_side side, const uint64_t *values) {
    const surefft_buffer host = host_for(job, side);
    const verify_scalar scalar = job->geometry.side[side].scalar;
    const int64_t bytes = verify_scalar_bytes(scalar);
    const int64_t below = (int64_t)job->buffers[side].offset / bytes;
    verify_array upward = verify_array_flat((int64_t)host.bytes / bytes - below, scalar);
    verify_array downward = verify_array_flat(below + 1, scalar);
    downward.strides[0] = -1;
    char *zero = (char *)host.data + job->buffers[side].offset;
    for (int half = 0; half < 2; half++) {
        const verify_array *array = half ? &upward : &downward;
        values ? verify_fill_random(array, zero, *values) : verify_fill_poison(array, zero);
    }
    return bench_succeeded(surefft_copy_bytes(job->plan, &job->buffers[side], &host));
}

static bool allocate(options_job *job) {
    size_t most = 1;
    VERIFY_FOR_SIDES(side, &job->geometry.problem) {
        surefft_buffer *buffer = &job->buffers[side];
        *buffer = (surefft_buffer)SUREFFT_INIT(surefft_buffer);
        if (is_in_place(job) && side == (int)verify_output(job->direction)) {
            *buffer = job->buffers[SUREFFT_SIGNAL];
        } else if (!bench_succeeded(surefft_allocate(job->plan, (surefft_side)side, buffer))) {
            return false;
        }
        most = buffer->bytes > most ? buffer->bytes : most;
    }
    job->host = surefft_wrap(malloc(most), most);
    job->host.memory = SUREFFT_MEMORY_HOST;
    if (!job->host.data ||
        !verify_samples_draw(&job->geometry, job->direction, seed, &job->samples)) {
        return FAIL("the host has too little memory to check the case");
    }
    return true;
}

static bool load(options_job *job) {
    if (!fill(job, SUREFFT_SIGNAL, &seed)) {
        return false;
    }
    if (job->geometry.problem.flags & (SUREFFT_IN_PLACE | SUREFFT_OVERWRITE_INPUT) &&
        !(bench_succeeded(surefft_allocate(job->plan, SUREFFT_SIGNAL, &job->pristine)) &&
          bench_succeeded(surefft_copy_bytes(job->plan, &job->pristine, job->buffers)))) {
        return false;
    }
    for (int gate = SUREFFT_BEFORE; gate <= SUREFFT_AFTER; gate++) {
        if (verify_has_side(&job->geometry.problem, gate) &&
            !fill(job, (surefft_side)gate, &(uint64_t){verify_gate_seed(seed, gate)})) {
            return false;
        }
    }
    return job->direction != VERIFY_CONVOLVE ||
           (fill(job, SUREFFT_FILTER, &(uint64_t){~seed}) && job_run(job, true));
}

bool job_open(options_job *job, const surefft_problem *problem) {
    *job = (options_job){.direction = problem->convolution ? VERIFY_CONVOLVE : VERIFY_FORWARD,
                         .pristine = SUREFFT_INIT(surefft_buffer)};
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    if (!bench_succeeded(surefft_plan_create(problem, &job->plan)) ||
        !bench_succeeded(surefft_plan_get_info(job->plan, &info)) ||
        !bench_succeeded(verify_geometry_create(problem, job->plan, &job->geometry))) {
        return false;
    }
    if (job->geometry.side[SUREFFT_SIGNAL].count == 0) {
        return FAIL("an empty batch has nothing to time");
    }
    const size_t kept = problem->convolution && verify_factor(problem) == SUREFFT_SPECTRUM
                            ? job->geometry.layout[SUREFFT_SPECTRUM].bytes
                            : 0;
    job->bytes = (double)(info.table_bytes + info.scratch_bytes + kept);
    return allocate(job) && load(job);
}

void job_close(options_job *job) {
    for (int side = 0; side < VERIFY_SIDES; side++) {
        const bool shared = is_in_place(job) && side == (int)verify_output(job->direction);
        if (!shared) {
            surefft_free(&job->buffers[side]);
        }
    }
    surefft_free(&job->pristine);
    free(job->host.data);
    surefft_plan_destroy(job->plan);
}

bool job_restore(const options_job *job) {
    return !job->pristine.data ||
           bench_succeeded(surefft_copy_bytes(job->plan, job->buffers, &job->pristine));
}

bool job_run(const options_job *job, bool with_filter) {
    const surefft_buffer *buffers[VERIFY_SIDES] = {0};
    VERIFY_FOR_SIDES(side, &job->geometry.problem) {
        buffers[side] = &job->buffers[side];
    }
    const surefft_side factor = verify_factor(&job->geometry.problem);
    buffers[SUREFFT_SPECTRUM] = buffers[factor];
    return (!with_filter || factor == SUREFFT_FILTER ||
            bench_succeeded(verify_start(job->plan, VERIFY_FILTER, buffers, NULL))) &&
           bench_succeeded(verify_start(job->plan, job->direction, buffers, NULL));
}

bool job_poison(const options_job *job) {
    return is_in_place(job) || fill(job, verify_output(job->direction), NULL);
}

const void *job_fetch(const options_job *job) {
    const surefft_side side = verify_output(job->direction);
    const surefft_buffer host = host_for(job, side);
    return bench_succeeded(surefft_copy_bytes(job->plan, &host, &job->buffers[side]))
               ? (const char *)host.data + job->buffers[side].offset
               : NULL;
}

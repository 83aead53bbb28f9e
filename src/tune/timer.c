/* The arrays are filled on the device, with copies from random places in a block of noise. */
#include "tune/timer.h"

#include "base/integers.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NOISE_BYTES = 8 << 20,
    STRETCHES = 256,
    STRETCH_SCALARS = SF_COUNT(((sf_sample *)0)->value) / STRETCHES
};

static void *stream_of(const sf_timer *timer) {
    return timer->resources.stream[SF_COMPUTING].handle;
}

static surefft_status queue_copy(const sf_timer *timer, void *to, const void *from, size_t bytes) {
    const sf_rows all = {.to = to, .from = from, .bytes = bytes, .count = 1};
    return SF_DEVICE(copy, timer->device, stream_of(timer), &all);
}

static surefft_status send_noise(sf_timer *timer) {
    void *noise = malloc(timer->noise_bytes);
    if (!noise) {
        return SF_OUT_OF_MEMORY(timer->noise_bytes, "measuring");
    }
    unsigned short state[3] = {1, 2, 3};
    /* Where a spectrum of floats goes with 16-bit storage, two of these make a finite float. */
    const sf_storage storage = (sf_storage)sf_max(timer->problem->storage[SUREFFT_SIGNAL],
                                                  timer->problem->storage[SUREFFT_SPECTRUM]);
    const size_t scalar = (size_t)sf_stored_bytes(storage, timer->problem->scalar_bytes);
    for (size_t i = 0; i < timer->noise_bytes / scalar; i++) {
        if (storage) {
            ((uint16_t *)noise)[i] = (uint16_t)sf_narrow(storage, (float)(erand48(state) - 0.5));
        } else if (timer->problem->scalar_bytes == sizeof(float)) {
            ((float *)noise)[i] = (float)(erand48(state) - 0.5);
        } else {
            ((double *)noise)[i] = erand48(state) - 0.5;
        }
    }
    const surefft_status sent =
        queue_copy(timer, timer->resources.scratch, noise, timer->noise_bytes);
    const surefft_status status = sent ? sent : SF_DEVICE(finish, timer->device, stream_of(timer));
    free(noise);
    return status;
}

surefft_status sf_timer_open(sf_timer *timer, const sf_problem *problem, const sf_device *device) {
    *timer = (sf_timer){.problem = problem, .device = device};
    size_t start[SF_SIDES] = {0};
    size_t below[SF_SIDES] = {0};
    SF_FOR_SIDES(side, problem) {
        const sf_extent extent = sf_problem_buffer_extent(problem, side);
        const int scalar = sf_side_scalar_bytes(problem, side);
        const bool shares = sf_problem_partner(problem, side) < side;
        below[side] = (size_t)sf_round_up(extent.below * scalar, SF_ALIGNMENT);
        timer->side[side].bytes =
            below[side] + (size_t)sf_round_up(extent.above * scalar, SF_ALIGNMENT);
        start[side] = shares ? 0 : timer->array_bytes;
        timer->array_bytes += shares ? 0 : timer->side[side].bytes;
    }
    timer->noise_bytes = (size_t)sf_min(MOST_NOISE_BYTES, 2 * (int64_t)timer->array_bytes);
    SF_TRY(SF_DEVICE(allocate, device, timer->noise_bytes + timer->array_bytes,
                     "the arrays that SUREFFT_MEASURE times plans on", &timer->resources.scratch));
    SF_FOR_SIDES(side, problem) {
        timer->side[side].begin = timer->resources.scratch + timer->noise_bytes + start[side];
        timer->side[side].zero = timer->side[side].begin + below[side];
    }
    SF_TRY(sf_resources_open(device, &timer->resources));
    SF_TRY(SF_DEVICE(open_event, device, true, &timer->events[0]));
    SF_TRY(SF_DEVICE(open_event, device, true, &timer->events[1]));
    return send_noise(timer);
}

void sf_timer_close(sf_timer *timer) {
    for (int i = 0; i < 2 && timer->events[i]; i++) {
        (void)SF_DEVICE(close_event, timer->device, timer->events[i]);
    }
    if (timer->scratch.begin) {
        timer->device->backend->release(timer->scratch.begin);
    }
    sf_resources_close(timer->device, &timer->resources);
    *timer = (sf_timer){0};
}

surefft_status sf_timer_fill(sf_timer *timer) {
    const int64_t piece = (int64_t)timer->noise_bytes / 2;
    const char *end = timer->side[0].begin + timer->array_bytes;
    unsigned short state[3] = {4, 5, 6};
    for (char *to = timer->side[0].begin; to < end; to += sf_min(piece, end - to)) {
        /* Values that repeated evenly would leave most of a long line's spectrum empty. */
        const char *from = timer->resources.scratch + nrand48(state) % (piece / 16) * 16;
        SF_TRY(queue_copy(timer, to, from, (size_t)sf_min(piece, end - to)));
    }
    return SUREFFT_OK;
}

surefft_status sf_program_load(const sf_program *program, const sf_device *device,
                               sf_loaded_program *loaded) {
    const sf_loaded_program earlier = *loaded;
    *loaded = (sf_loaded_program){program, device, NULL};
    return sf_program_unload(earlier,
                             device->backend->load(device, program, false, &loaded->engine));
}

surefft_status sf_program_unload(sf_loaded_program loaded, surefft_status status) {
    sf_outcome outcome;
    sf_outcome_keep(&outcome, status);
    if (loaded.engine) {
        loaded.device->backend->unload(loaded.engine);
    }
    return sf_outcome_report(&outcome);
}

static surefft_status reserve_scratch(sf_timer *timer, const sf_program *program) {
    const size_t bytes = sf_program_scratch_bytes(program);
    char *memory = timer->scratch.begin;
    if (bytes <= timer->scratch.bytes) {
        return SUREFFT_OK;
    }
    timer->scratch = (sf_region){0};
    if (memory) {
        timer->device->backend->release(memory);
    }
    SF_TRY(SF_DEVICE(allocate, timer->device, bytes, "the scratch of SUREFFT_MEASURE", &memory));
    timer->scratch = (sf_region){.begin = memory, .zero = memory, .bytes = bytes};
    return SUREFFT_OK;
}

surefft_status sf_timer_time(sf_timer *timer, sf_loaded_program loaded, sf_direction direction,
                             int runs, double *seconds) {
    SF_TRY(reserve_scratch(timer, loaded.program));
    sf_run run = {.direction = direction, .scratch = timer->scratch, .stream = stream_of(timer)};
    memcpy(run.side, timer->side, sizeof run.side);
    SF_TRY(SF_DEVICE(record, timer->device, timer->events[0], stream_of(timer)));
    for (int i = 0; i < runs; i++) {
        SF_TRY(timer->device->backend->run(loaded.engine, loaded.program, &run));
    }
    SF_TRY(SF_DEVICE(record, timer->device, timer->events[1], stream_of(timer)));
    SF_TRY(SF_DEVICE(finish, timer->device, stream_of(timer)));
    float milliseconds = 0;
    SF_TRY(SF_DEVICE(measure, timer->device, timer->events, &milliseconds));
    *seconds = milliseconds / 1e3 / runs;
    return SUREFFT_OK;
}

/* Appends `count` elements that lie `step` scalars apart. Gaps may hold anything. */
static surefft_status read_stretch(sf_timer *timer, surefft_side side, int64_t offset,
                                   int64_t count, int64_t step, sf_sample *sample) {
    union {
        uint16_t narrow[STRETCH_SCALARS];
        float f32[STRETCH_SCALARS];
        double f64[STRETCH_SCALARS];
    } span = {0};
    const sf_storage storage = timer->problem->storage[side];
    const int scalar_bytes = sf_side_scalar_bytes(timer->problem, side);
    const int width = sf_layout_grain(&timer->problem->side[side]);
    const char *first = timer->side[side].zero + offset * scalar_bytes;
    const size_t bytes = (size_t)(((count - 1) * step + width) * scalar_bytes);
    SF_TRY(queue_copy(timer, &span, first, bytes));
    SF_TRY(SF_DEVICE(finish, timer->device, stream_of(timer)));
    for (int64_t i = 0; i < count * width; i++) {
        const int64_t place = i / width * step + i % width;
        sample->value[sample->count++] = storage ? sf_widen(storage, span.narrow[place])
                                         : scalar_bytes == sizeof(float) ? span.f32[place]
                                                                         : span.f64[place];
    }
    return SUREFFT_OK;
}

static int densest_axis(const sf_layout *layout) {
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(layout, order);
    int i = 0;
    while (i < layout->rank - 1 && layout->length[order[i]] == 1) {
        i++;
    }
    return order[i];
}

surefft_status sf_timer_sample(sf_timer *timer, sf_loaded_program loaded, sf_direction direction,
                               sf_sample *sample) {
    double seconds;
    SF_TRY(sf_timer_fill(timer));
    SF_TRY(sf_timer_time(timer, loaded, direction, 1, &seconds));
    const surefft_side output = timer->problem->writes[direction];
    const sf_layout *layout = &timer->problem->side[output];
    const int along = densest_axis(layout);
    const int64_t step = sf_max(sf_abs(layout->stride[along]), sf_layout_grain(layout));
    const int64_t count = sf_min(layout->length[along], sf_max(1, STRETCH_SCALARS / step));
    unsigned short state[3] = {7, 8, 9};
    sample->count = 0;
    for (int stretch = 0; stretch < STRETCHES; stretch++) {
        int64_t offset = layout->stride[along] < 0 ? (1 - count) * step : 0;
        for (int axis = 0; axis < layout->rank; axis++) {
            const int64_t last = layout->length[axis] - (axis == along ? count : 1);
            const int64_t drawn = (int64_t)(erand48(state) * (double)(last + 1));
            offset += (stretch < 2 ? stretch * last : drawn) * layout->stride[axis];
        }
        SF_TRY(read_stretch(timer, output, offset, count, step, sample));
    }
    return SUREFFT_OK;
}

double sf_sample_distance(const sf_sample *expected, const sf_sample *found) {
    double error = 0;
    double size = 0;
    for (int i = 0; i < expected->count; i++) {
        if (!isfinite(expected->value[i]) && !isfinite(found->value[i])) {
            continue;
        }
        const double difference = found->value[i] - expected->value[i];
        error += difference * difference;
        size += expected->value[i] * expected->value[i];
    }
    return error == 0 ? 0 : sqrt(error / size);
}

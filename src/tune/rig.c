/* The arrays are filled on the device, with copies from random places in a block of noise. */
#include "tune/rig.h"

#include "base/integers.h"
#include "base/status.h"
#include "cuda/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NOISE_BYTES = 8 << 20,
    STRETCHES = 256,
    STRETCH_SCALARS = SF_COUNT(((sf_sample *)0)->value) / STRETCHES
};

static surefft_status send_noise(sf_rig *rig) {
    void *noise = malloc(rig->noise_bytes);
    if (!noise) {
        return SF_OUT_OF_MEMORY(rig->noise_bytes, "measuring");
    }
    unsigned short state[3] = {1, 2, 3};
    /* Where a spectrum of floats goes with 16-bit storage, two of these make a finite float. */
    const sf_storage storage = rig->problem->storage[SUREFFT_SIGNAL];
    const size_t scalar = (size_t)sf_side_scalar_bytes(rig->problem, SUREFFT_SIGNAL);
    for (size_t i = 0; i < rig->noise_bytes / scalar; i++) {
        if (storage) {
            ((uint16_t *)noise)[i] = (uint16_t)sf_narrow(storage, (float)(erand48(state) - 0.5));
        } else if (rig->problem->scalar_bytes == sizeof(float)) {
            ((float *)noise)[i] = (float)(erand48(state) - 0.5);
        } else {
            ((double *)noise)[i] = erand48(state) - 0.5;
        }
    }
    const surefft_status sent =
        SF_CUDA(cuMemcpyAsync, rig->memory, noise, rig->noise_bytes, rig->stream);
    const surefft_status status = sent ? sent : SF_CUDA(cuStreamSynchronize, rig->stream);
    free(noise);
    return status;
}

surefft_status sf_rig_open(sf_rig *rig, const sf_problem *problem, const sf_context *context) {
    *rig = (sf_rig){.problem = problem, .context = *context};
    size_t start[SF_SIDES] = {0};
    size_t below[SF_SIDES] = {0};
    for (surefft_side side = SUREFFT_SIGNAL; (int)side < problem->side_count; side++) {
        const sf_extent extent = sf_problem_buffer_extent(problem, side);
        const int scalar = sf_side_scalar_bytes(problem, side);
        const bool shares = sf_problem_partner(problem, side) < side;
        below[side] = (size_t)sf_round_up(extent.below * scalar, SF_ALIGNMENT);
        rig->side[side].bytes =
            below[side] + (size_t)sf_round_up(extent.above * scalar, SF_ALIGNMENT);
        start[side] = shares ? 0 : rig->array_bytes;
        rig->array_bytes += shares ? 0 : rig->side[side].bytes;
    }
    rig->noise_bytes = (size_t)sf_min(MOST_NOISE_BYTES, 2 * (int64_t)rig->array_bytes);
    SF_TRY(sf_cuda_allocate(context, rig->noise_bytes + rig->array_bytes,
                            "the arrays that SUREFFT_MEASURE times plans on", &rig->memory));
    for (int side = 0; side < problem->side_count; side++) {
        rig->side[side].begin = rig->memory + rig->noise_bytes + start[side];
        rig->side[side].zero = rig->side[side].begin + below[side];
    }
    SF_TRY(SF_CUDA(cuStreamCreate, &rig->stream, CU_STREAM_NON_BLOCKING));
    SF_TRY(SF_CUDA(cuEventCreate, &rig->events[0], 0));
    SF_TRY(SF_CUDA(cuEventCreate, &rig->events[1], 0));
    return send_noise(rig);
}

void sf_rig_close(sf_rig *rig) {
    char *const allocations[] = {rig->memory, rig->scratch.begin};
    for (int i = 0; i < 2; i++) {
        if (allocations[i]) {
            sf_driver.cuMemFree(allocations[i]);
        }
        if (rig->events[i]) {
            sf_driver.cuEventDestroy(rig->events[i]);
        }
    }
    if (rig->stream) {
        sf_driver.cuStreamDestroy(rig->stream);
    }
    *rig = (sf_rig){0};
}

surefft_status sf_rig_fill(sf_rig *rig) {
    const int64_t piece = (int64_t)rig->noise_bytes / 2;
    const char *end = rig->side[0].begin + rig->array_bytes;
    unsigned short state[3] = {4, 5, 6};
    for (char *to = rig->side[0].begin; to < end; to += sf_min(piece, end - to)) {
        /* Values that repeated evenly would leave most of a long line's spectrum empty. */
        const char *from = rig->memory + nrand48(state) % (piece / 16) * 16;
        SF_TRY(SF_CUDA(cuMemcpyAsync, to, from, (size_t)sf_min(piece, end - to), rig->stream));
    }
    return SUREFFT_OK;
}

static surefft_status reserve_scratch(sf_rig *rig, const sf_program *program) {
    const size_t bytes = sf_program_scratch_bytes(program);
    char *memory = rig->scratch.begin;
    if (bytes <= rig->scratch.bytes) {
        return SUREFFT_OK;
    }
    rig->scratch = (sf_region){0};
    SF_TRY(memory ? SF_CUDA(cuMemFree, memory) : SUREFFT_OK);
    SF_TRY(sf_cuda_allocate(&rig->context, bytes, "the scratch of SUREFFT_MEASURE", &memory));
    rig->scratch = (sf_region){.begin = memory, .zero = memory, .bytes = bytes};
    return SUREFFT_OK;
}

surefft_status sf_rig_time(sf_rig *rig, sf_entrant entrant, sf_direction direction, int runs,
                           double *seconds) {
    SF_TRY(reserve_scratch(rig, entrant.program));
    sf_run run = {.direction = direction, .scratch = rig->scratch, .stream = rig->stream};
    memcpy(run.side, rig->side, sizeof run.side);
    SF_TRY(SF_CUDA(cuEventRecord, rig->events[0], rig->stream));
    for (int i = 0; i < runs; i++) {
        SF_TRY(sf_cuda_backend.run(entrant.engine, entrant.program, &run));
    }
    SF_TRY(SF_CUDA(cuEventRecord, rig->events[1], rig->stream));
    SF_TRY(SF_CUDA(cuStreamSynchronize, rig->stream));
    float milliseconds = 0;
    SF_TRY(SF_CUDA(cuEventElapsedTime, &milliseconds, rig->events[0], rig->events[1]));
    *seconds = milliseconds / 1e3 / runs;
    return SUREFFT_OK;
}

/* Appends `count` elements that lie `step` scalars apart. Gaps may hold anything. */
static surefft_status read_stretch(sf_rig *rig, surefft_side side, int64_t offset, int64_t count,
                                   int64_t step, sf_sample *sample) {
    union {
        uint16_t narrow[STRETCH_SCALARS];
        float f32[STRETCH_SCALARS];
        double f64[STRETCH_SCALARS];
    } span;
    const sf_storage storage = rig->problem->storage[side];
    const int scalar_bytes = sf_side_scalar_bytes(rig->problem, side);
    const int width = rig->problem->side[side].width;
    const char *first = rig->side[side].zero + offset * scalar_bytes;
    const size_t bytes = (size_t)(((count - 1) * step + width) * scalar_bytes);
    SF_TRY(SF_CUDA(cuMemcpyAsync, &span, first, bytes, rig->stream));
    SF_TRY(SF_CUDA(cuStreamSynchronize, rig->stream));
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

surefft_status sf_rig_sample(sf_rig *rig, sf_entrant entrant, sf_direction direction,
                             sf_sample *sample) {
    double seconds;
    SF_TRY(sf_rig_fill(rig));
    SF_TRY(sf_rig_time(rig, entrant, direction, 1, &seconds));
    const surefft_side output = rig->problem->writes[direction];
    const sf_layout *layout = &rig->problem->side[output];
    const int along = densest_axis(layout);
    const int64_t step = sf_max(sf_abs(layout->stride[along]), layout->width);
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
        SF_TRY(read_stretch(rig, output, offset, count, step, sample));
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

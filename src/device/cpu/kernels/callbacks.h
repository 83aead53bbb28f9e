/* Takes the samples of a mapped end from a callback, or gives them to one, a run at a time. */
#ifndef SF_CPU_CALLBACKS_H
#define SF_CPU_CALLBACKS_H

#include "device/cpu/engine.h"
#include "device/cpu/vector.h"

enum {
    CALLED_SCALARS = 2048 /* in one call, which leaves them in the nearest cache */
};

/* Elements `step` bytes apart, whose values lie `spacing` scalars apart in the buffer. */
typedef struct {
    char *address;
    int64_t step, count;
    scalar *points;
    int spacing;
    scalar sign;
} called_strip;

static void copy_values(scalar *restrict to, int to_spacing, const scalar *restrict from,
                        int from_spacing, int64_t count, scalar sign) {
    for (int64_t i = 0; i < count; i++) {
        to[i * to_spacing] = sign * from[i * from_spacing];
    }
}

static void call_on_strip(const sf_numbering *numbering, const sf_call_arguments *call,
                          bool storing, called_strip s) {
    const int width = numbering->width;
    const int spacing = s.spacing / width; /* from scalar to scalar */
    _Alignas(64) scalar values[CALLED_SCALARS];
    while (s.count > 0) {
        const sf_numbered_run run = sf_numbering_run(numbering, s.address - call->zero, s.step,
                                                     sf_min(s.count, CALLED_SCALARS / width));
        if (storing) {
            copy_values(values, 1, s.points, spacing, run.count * width, s.sign);
        }
        numbering->code->function(&(surefft_elements){.size = sizeof(surefft_elements),
                                                      .first = call->zero + run.offset,
                                                      .count = run.count,
                                                      .stride = run.stride,
                                                      .index = call->origin + run.index,
                                                      .index_step = run.index_step,
                                                      .values = values,
                                                      .data = call->data});
        if (!storing) {
            copy_values(s.points, spacing, values, 1, run.count * width, s.sign);
        }
        s.address += run.count * s.step;
        s.points += run.count * s.spacing;
        s.count -= run.count;
    }
}

/* `parts` is 2 if both parts of each point are meant. On a real side those are two elements. */
static void call_on_points(const sf_numbering *numbering, const sf_call_arguments *call,
                           bool storing, int parts, called_strip s) {
    const bool two_reals = parts > numbering->width;
    if (two_reals && s.step == 2 * numbering->element_bytes) {
        call_on_strip(numbering, call, storing,
                      (called_strip){s.address, s.step / 2, 2 * s.count, s.points, 1, s.sign});
        return;
    }
    for (int part = 0; part <= two_reals; part++) {
        call_on_strip(numbering, call, storing, s);
        s.address += numbering->element_bytes;
        s.points++;
    }
}

#endif

/* On the CPU a mapped end goes through a buffer of a few lines, in which the kernels find plain
 * complex numbers. So they know nothing of maps: see device/cpu/kernels/buffered.c. */
#ifndef SF_CPU_BUFFER_H
#define SF_CPU_BUFFER_H

#include "device/cpu/recipe.h"
#include "passes/pass.h"
#include "passes/target.h"

static inline bool sf_pattern_is_mapped(const sf_pattern *pattern) {
    return pattern->end[SF_LOAD].map.on || pattern->end[SF_STORE].map.on;
}

/* The pattern as a kernel sees it, with the buffer for each mapped end. */
sf_pattern sf_cpu_buffered_pattern(const sf_pattern *pattern, const sf_cpu_buffer *buffer);

/* As sf_cpu_choose, for a pass that may be mapped. */
double sf_cpu_choose_with_buffer(const sf_target *target, sf_pass *pass, int64_t lines);

#endif

/* The CPU's planner. */
#ifndef SF_CPU_PLAN_H
#define SF_CPU_PLAN_H

#include "passes/planner.h"

enum {
    /* The bytes of scratch for a chunk of long lines. Only strided lines go through scratch, and a
     * chunk must hold whole vectors of them. */
    SF_CPU_LINE_BUDGET = 32 << 20
};

extern const sf_planner sf_cpu_planner;

/* The most complex points that one line may take up in a tile. */
int sf_cpu_capacity(const sf_target *target);

/* Whether a task needs several passes, because no kernel takes its lines whole. */
bool sf_cpu_is_long_axis(const sf_builder *builder, const sf_task *task);

#endif

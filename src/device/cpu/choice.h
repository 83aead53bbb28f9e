/* The choice among the CPU's kernels. */
#ifndef SF_CPU_CHOICE_H
#define SF_CPU_CHOICE_H

#include "passes/pass.h"
#include "passes/target.h"

/* Sets the pass's recipe, but for its tables. Returns the cycles that so many lines take, or
 * infinity if no kernel can do them. The threads play no part, so they do not change the bits of a
 * result. */
double sf_cpu_choose(const sf_target *target, sf_pass *pass, int64_t lines);

#endif

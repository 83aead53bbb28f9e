/* The planner of any GPU, and the limits of those that are known by name. */
#ifndef SF_GPU_PLAN_H
#define SF_GPU_PLAN_H

#include "passes/planner.h"

extern const sf_planner sf_gpu_planner;

/* The published limits of an architecture, for planning without the device. */
surefft_status sf_target_for_architecture(int architecture, sf_target *target);

#endif

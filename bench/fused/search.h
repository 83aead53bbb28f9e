/* Finds the fastest pipelines for a job, by timing them. */
#ifndef BENCH_FUSED_SEARCH_H
#define BENCH_FUSED_SEARCH_H

#include "fused/pipeline.h"

/* The whole batch at once, with a kernel for each step, padded to the fastest lengths. */
pipeline_choice search_simple(const fused_job *job);

/* From there, the fastest of several chunks, and of an early and a late window. */
pipeline_choice search_best(const fused_job *job, pipeline_choice simple);

#endif

/* Finds the fastest pipelines for a job, by timing them. */
#ifndef BENCH_OPTIONS_SEARCH_H
#define BENCH_OPTIONS_SEARCH_H

#include "options/pipeline.h"

/* The whole batch at once, with a kernel for each step, padded to the fastest lengths. */
pipeline_choice search_simple(const options_job *job);

/* From there, the fastest of several chunks, and of an early and a late window. */
pipeline_choice search_best(const options_job *job, pipeline_choice simple);

#endif

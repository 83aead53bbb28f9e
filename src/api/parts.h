/* A plan's parts, and the buffers that hold them. A plan on one device has one part. */
#ifndef SF_API_PARTS_H
#define SF_API_PARTS_H

#include "api/buffers.h"

/* A problem with the part's layouts and extents. */
const sf_problem *sf_plan_part(const surefft_plan *plan, int part);

/* What the back end takes to allocate, copy and wait on the part's device. */
void *sf_plan_engine(const surefft_plan *plan, int part);

surefft_layout sf_part_layout(const sf_problem *part, surefft_side side);

/* Passes a status on; for a list, the message of a failure then names the part. */
surefft_status sf_part_blame(const surefft_plan *plan, int part, surefft_status status);

/* Reads one part of a buffer. On one device that may be the buffer itself. */
surefft_status sf_part_read(const surefft_plan *plan, int part, const char *name,
                            const surefft_buffer *given, surefft_buffer *buffer);

/* Checks a buffer against one side, and finds the region of each part: all zero if it is empty. */
surefft_status sf_parts_locate(const surefft_plan *plan, surefft_side side,
                               const surefft_buffer *given, sf_region *regions);

surefft_status sf_part_check_reach(const surefft_plan *plan, int part, const char *name,
                                   sf_region region);

/* Refuses memory that is on the wrong device, or that two parts would share. */
surefft_status sf_parts_check_runs(const surefft_plan *plan, const sf_run *runs);

#endif

/* Reads a caller's buffer, and checks where its memory is. Its size is for problem/buffers.h. */
#ifndef SF_API_BUFFERS_H
#define SF_API_BUFFERS_H

#include "api/plan.h"

/* Reads a buffer as it is given. */
surefft_status sf_buffer_read(const char *name, const surefft_buffer *given,
                              surefft_buffer *buffer);

/* Reads a buffer for one device, and refuses one that is, or says it is, where the plan does not
 * run. */
surefft_status sf_plan_read_buffer(const surefft_plan *plan, const char *name,
                                   const surefft_buffer *given, surefft_buffer *buffer);

/* Refuses a GPU's memory where the host has to read or write. */
surefft_status sf_plan_check_host(const surefft_plan *plan, const char *name, const void *pointer);

#endif

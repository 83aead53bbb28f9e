/* Which cores the process was given, and how many of them it can keep busy. */
#ifndef SF_CORES_H
#define SF_CORES_H

#include <sched.h>
#include <stdbool.h>

/* The calling thread may be bound to fewer than these. Returns false if they are not known. */
bool sf_process_cores(cpu_set_t *cores);

/* The number of those, or the CPU quota if that is less. */
int sf_core_count(void);

#endif

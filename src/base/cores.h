/* Which cores the process was given, and how many of them it can keep busy. */
#ifndef SF_CORES_H
#define SF_CORES_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

/* Finds the process's cores, or returns false. The calling thread may be bound to fewer. */
bool sf_process_cores(cpu_set_t *cores);

/* The number of the process's cores, or the CPU quota if that is less. */
int sf_core_count(void);

/* quota.c. The limit that Linux's control groups set on CPU time, in cores and rounded up, or
 * INT64_MAX. The arguments are the paths of the process's files "cgroup" and "mountinfo". */
int64_t sf_cpu_quota(const char *groups_path, const char *mounts_path);

#endif

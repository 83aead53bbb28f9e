/* The limit that Linux's control groups set on a process's CPU time, as containers use it. */
#ifndef SF_QUOTA_H
#define SF_QUOTA_H

#include <stdint.h>

/* The limit in cores, rounded up, or INT64_MAX if there is none. The arguments are the paths of
 * the process's files "cgroup" and "mountinfo". */
int64_t sf_cpu_quota(const char *groups_path, const char *mounts_path);

#endif

/* From a device's name to its back end and its limits. */
#ifndef SF_DEVICES_H
#define SF_DEVICES_H

#include "split/team.h"

typedef struct {
    const sf_backend *backend; /* NULL for a GPU that is only assumed */
    int ordinal;
    sf_target target;
    char name[64];
} sf_device;

/* Finds the first device of a name or a list, and lists the GPUs, which are none for the CPU. `dry`
 * allows GPUs that are not there. The caller frees team->gpu, even after a failure. */
surefft_status sf_devices_find(const char *name, int64_t threads, bool dry, sf_device *first,
                               sf_team *team);

#endif

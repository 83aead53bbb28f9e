/* From a device's name to its back end and its limits. */
#ifndef SF_DEVICES_H
#define SF_DEVICES_H

#include "plan/backend.h"

typedef struct {
    const sf_backend *backend; /* NULL for a GPU that is only assumed */
    int ordinal;
    sf_target target;
    char name[64];
} sf_device;

/* `dry` allows GPUs that are not there. */
surefft_status sf_device_find(const char *name, int64_t threads, bool dry, sf_device *device);

#endif

/* The devices that a name or a list stands for, and what any plan does with its buffers. */
#ifndef SF_DEVICES_H
#define SF_DEVICES_H

#include "nodes/node.h"

typedef struct {
    int count;
    sf_device *device;
    bool open;
    bool near_gpus; /* the process has the CUDA driver, so a pointer may not be the host's */
} sf_devices;

/* Fills zeroed devices from a name. A dry run allows GPUs that are not there. Release the devices
 * even after a failure. */
surefft_status sf_devices_find(const char *name, int64_t threads, bool dry, sf_devices *devices);
surefft_status sf_devices_open(sf_devices *devices);
void sf_devices_release(sf_devices *devices);

static inline bool sf_devices_are_gpus(const sf_devices *devices) {
    return devices->device->memory != SUREFFT_MEMORY_HOST;
}

/* Under a limit, no device takes memory beyond the plan's workspace just to be faster. */
void sf_devices_note_limit(sf_devices *devices, bool has_limit);

/* Refuses devices that are not open, as those of a dry run are. */
surefft_status sf_devices_check_open(const sf_devices *devices);

surefft_status sf_devices_wait(const sf_devices *devices);

/* ---- allocation.c ---- */

/* Allocates on each device the bytes and offset of its layout, or `bytes` if `layouts` is NULL. */
surefft_status sf_devices_allocate(const sf_devices *devices, const surefft_layout *layouts,
                                   size_t bytes, surefft_buffer *buffer);

/* ---- copies.c ---- */

surefft_status sf_devices_copy_bytes(const sf_devices *devices, const surefft_buffer *to,
                                     const surefft_buffer *from);

/* ---- buffers.c ---- */

/* Reads a buffer as it is given. */
surefft_status sf_buffer_read(const char *name, const surefft_buffer *given,
                              surefft_buffer *buffer);

/* Reads a buffer for one device, and refuses one that is, or says it is, in other memory. */
surefft_status sf_devices_read_buffer(const sf_devices *devices, const char *name,
                                      const surefft_buffer *given, surefft_buffer *buffer);

/* Refuses a GPU's memory where the host has to read or write. */
surefft_status sf_devices_check_host(const sf_devices *devices, const char *name,
                                     const void *pointer);

#endif

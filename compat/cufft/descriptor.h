/* Where each element of a descriptor lies. That follows from the plan and the format alone, since
 * some clients build their own descriptors, and two plans may share one. */
#ifndef DROPIN_DESCRIPTOR_H
#define DROPIN_DESCRIPTOR_H

#include "block.h"
#include "plan.h"

/* One end of a transform, as blocks that hold all of it between them. */
typedef struct {
    int count;
    block blocks[MOST_GPUS];
} view;

/* What cufftXtMalloc allocates. Its `owner` points to itself. */
typedef struct {
    descriptor shown;
    descriptor_parts parts;
    bool filled;
    surefft_side contents; /* for a complex plan, the signal stands for its input */
} own_descriptor;

/* NULL if the caller built it. */
own_descriptor *descriptor_as_own(descriptor *array);

result format_check(int format);

/* That it is a descriptor on the plan's GPUs. */
result descriptor_check(const plan *self, const descriptor *array, const char *name);

/* What a GPU's part must hold, in any format that a run may give it. */
size_t descriptor_part_bytes(const plan *self, int format, int index);

/* Fails if a part is too small. */
result descriptor_view(const plan *self, const descriptor *array, int format, end which,
                       view *seen);

/* The host's array for a descriptor of that format. */
void host_view(const plan *self, void *host, int format, end which, view *seen);

/* Waits for the plan's GPUs, copies, and returns when that is done. */
result view_copy(const plan *self, const view *to, const view *from);

/* The end that was last written, which decides what a copy out of the descriptor may touch. */
void descriptor_note_contents(const plan *self, descriptor *array, end which);
end descriptor_contents(const plan *self, descriptor *array);

#endif

/* cuFFT's division of an array. A batch is cut into whole members, which keep the plan's layout. A
 * single transform is cut into packed slabs along its first axis, or shuffled, along its second.
 * Where the length does not divide, the first GPUs get one more. */
#include "descriptor.h"

#include "driver.h"
#include "report.h"

#include <string.h>

/* The whole of one end, packed. Padded real rows are as long as those of the spectrum. */
static block packed_whole(const transform *subject, end which, bool padded) {
    const bool real = transform_is_real(subject, which);
    block whole = {.rank = subject->rank,
                   .element_bytes = (int64_t)transform_scalar_bytes(subject) * (real ? 1 : 2)};
    memcpy(whole.shape, subject->shape, sizeof whole.shape);
    int64_t *last = &whole.shape[whole.rank - 1];
    if (!type_is_complex(subject->type) && (!real || padded)) {
        *last = (*last / 2 + 1) * (real ? 2 : 1);
    }
    block_pack(&whole);
    return whole;
}

/* Leaves out the padding of real rows. */
static void drop_padding(const transform *subject, block *part) {
    const int last = part->rank - 1;
    const int64_t left = subject->shape[last] - part->start[last];
    if (part->shape[last] > left) {
        part->shape[last] = left > 0 ? left : 0;
    }
}

static block part_of(const plan *self, int format, end which, int index) {
    const transform *subject = &self->transform;
    const bool padded = format >= FORMAT_IN_PLACE;
    block part = packed_whole(subject, which, padded);
    const int axis = format == FORMAT_SHUFFLED && !subject->batched && subject->rank > 1;
    /* Real numbers go in pairs, so that both ends are cut at the same bytes. */
    const int64_t unit =
        padded && axis == part.rank - 1 && transform_is_real(subject, which) ? 2 : 1;
    const int64_t least = part.shape[axis] / unit / self->gpu_count;
    const int64_t longer = part.shape[axis] / unit % self->gpu_count;
    part.start[axis] = unit * (index * least + (index < longer ? index : longer));
    part.shape[axis] = unit * (least + (index < longer));
    block_pack(&part);
    if (!subject->basic && (subject->batched || self->gpu_count == 1)) {
        memcpy(part.strides, subject->strides[which], sizeof part.strides);
    }
    drop_padding(subject, &part);
    return part;
}

size_t descriptor_part_bytes(const plan *self, int format, int index) {
    if (format < FORMAT_IN_PLACE) {
        const block part = part_of(self, format, format == FORMAT_INPUT ? INPUT : OUTPUT, index);
        return block_bytes(&part);
    }
    size_t most = 0;
    for (end which = INPUT; which <= OUTPUT; which++) {
        for (int order = FORMAT_IN_PLACE; order <= FORMAT_SHUFFLED; order++) {
            const block part = part_of(self, order, which, index);
            most = block_bytes(&part) > most ? block_bytes(&part) : most;
        }
    }
    return most;
}

result format_check(int format) {
    if (format < FORMAT_INPUT || format > FORMAT_LINE_SHUFFLED) {
        return FAIL(RESULT_INVALID_VALUE,
                    "the format is %d; use one from CUFFT_XT_FORMAT_INPUT to "
                    "CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED",
                    format);
    }
    return RESULT_SUCCESS;
}

result descriptor_check(const plan *self, const descriptor *array, const char *name) {
    REQUIRE(array && array->parts, name);
    TRY(format_check(array->format));
    if (array->parts->count != self->gpu_count ||
        memcmp(array->parts->gpu, self->gpu, (size_t)self->gpu_count * sizeof *self->gpu) != 0) {
        return FAIL(RESULT_INVALID_DEVICE,
                    "%s is not on the same list of GPUs as plan %d; get a descriptor from "
                    "cufftXtMalloc with that plan",
                    name, self->handle);
    }
    return RESULT_SUCCESS;
}

result descriptor_view(const plan *self, const descriptor *array, int format, end which,
                       view *seen) {
    seen->count = self->gpu_count;
    for (int i = 0; i < seen->count; i++) {
        block *part = &seen->blocks[i];
        *part = part_of(self, format, which, i);
        part->first = array->parts->data[i];
        const size_t allocated = part->first ? driver_bytes_from(part->first) : 0;
        const size_t bytes =
            allocated < array->parts->bytes[i] ? allocated : array->parts->bytes[i];
        if (bytes < block_bytes(part)) {
            return FAIL(RESULT_INVALID_VALUE,
                        "part %d of the descriptor has %zu bytes, and the %s of plan %d needs %zu "
                        "there; get one from cufftXtMalloc with that plan",
                        i, bytes, which == INPUT ? "input" : "output", self->handle,
                        block_bytes(part));
        }
    }
    return RESULT_SUCCESS;
}

void host_view(const plan *self, void *host, int format, end which, view *seen) {
    const transform *subject = &self->transform;
    block *whole = &seen->blocks[0];
    seen->count = 1;
    *whole = packed_whole(subject, which, subject->basic && format >= FORMAT_IN_PLACE);
    whole->first = host;
    if (!subject->basic) {
        memcpy(whole->strides, subject->strides[which], sizeof whole->strides);
    }
}

result view_copy(const plan *self, const view *to, const view *from) {
    TRY(plan_wait(self));
    for (int i = 0; i < to->count; i++) {
        for (int j = 0; j < from->count; j++) {
            TRY(block_copy(self->gpu[to->count > 1 ? i : j], &to->blocks[i], &from->blocks[j]));
        }
    }
    return RESULT_SUCCESS;
}

own_descriptor *descriptor_as_own(descriptor *array) {
    return array->owner == array ? (own_descriptor *)array : NULL;
}

void descriptor_note_contents(const plan *self, descriptor *array, end which) {
    own_descriptor *own = descriptor_as_own(array);
    if (own) {
        own->filled = true;
        own->contents = (surefft_side)(which ^ type_is_inverse(self->transform.type));
    }
}

end descriptor_contents(const plan *self, descriptor *array) {
    const own_descriptor *own = descriptor_as_own(array);
    if (own && own->filled) {
        return (end)(own->contents ^ type_is_inverse(self->transform.type));
    }
    return array->format == FORMAT_INPUT ? INPUT : OUTPUT;
}

/* The functions that allocate, free and copy descriptors. */
#include "descriptor.h"
#include "driver.h"
#include "handles.h"
#include "interface.h"

#include <stdlib.h>

static result release(own_descriptor *own) {
    result outcome = RESULT_SUCCESS;
    for (int i = 0; i < own->parts.count; i++) {
        const result freed = driver_free(own->parts.gpu[i], own->parts.data[i]);
        outcome = freed ? freed : outcome;
    }
    free(own);
    return outcome;
}

static result allocate(const plan *self, descriptor **array, int format) {
    REQUIRE(array, "the address of the descriptor");
    *array = NULL;
    TRY(plan_check_made(self));
    /* These two are meant for cuFFTMp, which lets a program choose the division. */
    if (format == FORMAT_DISTRIBUTED_INPUT || format == FORMAT_DISTRIBUTED_OUTPUT) {
        format = format == FORMAT_DISTRIBUTED_INPUT ? FORMAT_INPUT : FORMAT_OUTPUT;
    }
    TRY(format_check(format));
    own_descriptor *own = calloc(1, sizeof *own);
    if (!own) {
        return FAIL(RESULT_ALLOC_FAILED, "the host has no memory for a descriptor; free some");
    }
    own->shown = (descriptor){
        .version = DESCRIPTOR_VERSION, .parts = &own->parts, .format = format, .owner = own};
    own->parts.version = DESCRIPTOR_VERSION;
    for (int i = 0; i < self->gpu_count; i++) {
        own->parts.gpu[i] = self->gpu[i];
        own->parts.bytes[i] = descriptor_part_bytes(self, format, i);
        const result outcome =
            driver_allocate(self->gpu[i], own->parts.bytes[i], &own->parts.data[i]);
        if (outcome != RESULT_SUCCESS) {
            release(own);
            return outcome;
        }
        own->parts.count++;
    }
    *array = &own->shown;
    return RESULT_SUCCESS;
}

result cufftXtMalloc(int handle, descriptor **array, int format) {
    RETURN_FROM_CALL(CALL_DESCRIPTOR, handle, allocate(self, array, format));
}

static result free_descriptor(descriptor *array) {
    if (array && !descriptor_as_own(array)) {
        return FAIL(
            RESULT_INVALID_VALUE,
            "the descriptor is not from cufftXtMalloc; free its parts as they were allocated");
    }
    return array ? release(descriptor_as_own(array)) : RESULT_SUCCESS;
}

result cufftXtFree(descriptor *array) {
    return report(__func__, free_descriptor(array));
}

/* Padded real rows have the bytes of the spectrum, so the complex end covers whichever they hold.
 * A program may then copy either one with either of its plans. */
static end end_to_copy(const plan *self, int format, end held) {
    const transform *subject = &self->transform;
    if (subject->basic && format >= FORMAT_IN_PLACE) {
        return type_is_inverse(subject->type) ? INPUT : OUTPUT;
    }
    return held;
}

static result copy_from_host(plan *self, descriptor *array, void *host) {
    TRY(descriptor_check(self, array, "the destination"));
    const end held = array->format == FORMAT_OUTPUT ? OUTPUT : INPUT;
    const end which = end_to_copy(self, array->format, held);
    view to;
    view from;
    TRY(descriptor_view(self, array, array->format, which, &to));
    host_view(self, host, array->format, which, &from);
    descriptor_note_contents(self, array, held);
    return view_copy(self, &to, &from);
}

static result copy_to_host(plan *self, void *host, descriptor *array) {
    TRY(descriptor_check(self, array, "the source"));
    const end which = end_to_copy(self, array->format, descriptor_contents(self, array));
    view to;
    view from;
    TRY(descriptor_view(self, array, array->format, which, &from));
    host_view(self, host, array->format, which, &to);
    return view_copy(self, &to, &from);
}

static result copy_between_gpus(plan *self, descriptor *target, descriptor *source) {
    TRY(descriptor_check(self, target, "the destination"));
    TRY(descriptor_check(self, source, "the source"));
    const end held = descriptor_contents(self, source);
    const end which =
        end_to_copy(self, source->format < target->format ? source->format : target->format, held);
    view to;
    view from;
    TRY(descriptor_view(self, target, target->format, which, &to));
    TRY(descriptor_view(self, source, source->format, which, &from));
    descriptor_note_contents(self, target, held);
    return target == source ? RESULT_SUCCESS : view_copy(self, &to, &from);
}

static result copy(plan *self, void *to, void *from, int kind) {
    TRY(plan_check_made(self));
    REQUIRE(to, "the destination");
    REQUIRE(from, "the source");
    switch (kind) {
    case COPY_FROM_HOST:
        return copy_from_host(self, to, from);
    case COPY_TO_HOST:
        return copy_to_host(self, to, from);
    case COPY_BETWEEN_GPUS:
        return copy_between_gpus(self, to, from);
    default:
        return FAIL(RESULT_INVALID_VALUE,
                    "the type of copy is %d; use a constant such as CUFFT_COPY_HOST_TO_DEVICE",
                    kind);
    }
}

result cufftXtMemcpy(int handle, void *to, void *from, int kind) {
    RETURN_WITH_PLAN(handle, copy(self, to, from, kind));
}

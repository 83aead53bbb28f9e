/* On one GPU an array goes as it lies, whatever its strides. A list shares out a packed one. */
#include "staging.h"

#include "report.h"

#include <string.h>

static surefft_buffer host_buffer(const array *values, size_t bytes) {
    surefft_buffer buffer = surefft_wrap(values->data, bytes);
    buffer.memory = SUREFFT_MEMORY_HOST;
    return buffer;
}

bool staging_open(const surefft_plan *plan, bool fused, staging *opened) {
    *opened = (staging){.plan = plan};
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    const bool known = succeeded(surefft_plan_get_info(plan, &info));
    opened->copies = known && fused && strcmp(info.device, "cpu") != 0;
    return known;
}

bool staging_check_limit(const staging *self, bool in_place, size_t limit) {
    if (!self->copies) {
        return true;
    }
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    surefft_part signal = SUREFFT_INIT(surefft_part), spectrum = signal;
    if (!succeeded(surefft_plan_get_info(self->plan, &info)) ||
        !succeeded(surefft_plan_get_part(self->plan, SUREFFT_SIGNAL, 0, &signal)) ||
        !succeeded(surefft_plan_get_part(self->plan, SUREFFT_SPECTRUM, 0, &spectrum))) {
        return false;
    }
    const size_t bytes =
        info.table_bytes + info.scratch_bytes + signal.bytes + (in_place ? 0 : spectrum.bytes);
    return bytes <= limit ||
           FAIL("this transform cannot go through a GPU in pieces, and needs %zu bytes there; "
                "raise --memory-limit from %zu, or use --device cpu",
                bytes, limit);
}

bool staging_reserve(staging *self, surefft_side side, const array *values) {
    if (values && !self->copies) {
        self->sides[side] = host_buffer(values, values->bytes);
        return true;
    }
    self->sides[side] = (surefft_buffer)SUREFFT_INIT(surefft_buffer);
    self->owned[side] = succeeded(surefft_allocate(self->plan, side, &self->sides[side]));
    return self->owned[side];
}

bool staging_put(staging *self, surefft_side side, const array *values) {
    if (!staging_reserve(self, side, values)) {
        return false;
    }
    const surefft_buffer *copy = &self->sides[side];
    if (copy->memory == SUREFFT_MEMORY_PARTS) {
        return succeeded(surefft_copy_in(self->plan, side, copy, values->data, values->bytes));
    }
    /* The last frame may end before the samples do. */
    const surefft_buffer from = host_buffer(values, copy->bytes);
    return !self->copies || succeeded(surefft_copy_bytes(self->plan, copy, &from));
}

bool staging_take(const staging *self, surefft_side side, const array *values) {
    return !self->copies || succeeded(surefft_copy_out(self->plan, side, &self->sides[side],
                                                       values->data, values->bytes));
}

void staging_close(staging *self) {
    for (int side = SUREFFT_SIGNAL; side <= SUREFFT_RESULT; side++) {
        if (self->owned[side]) {
            surefft_free(&self->sides[side]);
        }
    }
}

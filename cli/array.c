/* Sizes of arrays, checked for overflow. */
#include "array.h"

#include "report.h"

#include <stdlib.h>

bool array_pack(array *values) {
    int64_t span = (int64_t)values->type.bytes;
    bool empty = false;
    for (int axis = values->rank - 1; axis >= 0; axis--) {
        values->strides[axis] = (size_t)span;
        if (values->shape[axis] == 0) {
            empty = true; /* the other lengths must still have a product, as in NumPy */
        } else if (__builtin_mul_overflow(span, values->shape[axis], &span)) {
            return false;
        }
    }
    values->bytes = empty ? 0 : (size_t)span;
    return true;
}

int array_axis(const array *values, int axis) {
    return values->column_major ? values->rank - 1 - axis : axis;
}

int64_t array_length(const array *values, int64_t axis) {
    return values->shape[array_axis(values, (int)axis)];
}

bool array_allocate(array *values) {
    values->data = calloc(values->bytes ? values->bytes : 1, 1);
    return values->data ||
           FAIL("too little memory: the host cannot supply %zu bytes", values->bytes);
}

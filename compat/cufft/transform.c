/* Reads cuFFT's description of a layout, in which element (x, y, z) of member b lies at
 *
 *     b distance + ((x embed[1] + y) embed[2] + z) stride. */
#include "transform.h"

#include "report.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const char *name;
    int type;
    bool real[2]; /* at each end */
} known_type;

static const known_type types[] = {
    {"C2C", TYPE_C2C, {false, false}},
    {"R2C", TYPE_R2C, {true, false}},
    {"C2R", TYPE_C2R, {false, true}},
    {"Z2Z", TYPE_Z2Z, {false, false}},
    {"D2Z", TYPE_D2Z, {true, false}},
    {"Z2D", TYPE_Z2D, {false, true}},
    {NULL, 0, {0}},
};

static const struct {
    int data[2]; /* complex, then real */
    size_t scalar_bytes;
} precisions[] = {
    [SUREFFT_F32] = {{DATA_COMPLEX_F32, DATA_REAL_F32}, 4},
    [SUREFFT_F64] = {{DATA_COMPLEX_F64, DATA_REAL_F64}, 8},
    [SUREFFT_F16] = {{DATA_COMPLEX_F16, DATA_REAL_F16}, 2},
    [SUREFFT_BF16] = {{DATA_COMPLEX_BF16, DATA_REAL_BF16}, 2},
};

const char *type_name(int type) {
    const known_type *known = types;
    while (known->name && known->type != type) {
        known++;
    }
    return known->name;
}

bool type_is_complex(int type) {
    return type == TYPE_C2C || type == TYPE_Z2Z;
}

bool type_is_inverse(int type) {
    return type == TYPE_C2R || type == TYPE_Z2D;
}

static bool type_is_double(int type) {
    return type >= TYPE_Z2Z;
}

size_t transform_scalar_bytes(const transform *subject) {
    return precisions[subject->precision].scalar_bytes;
}

bool transform_is_half(const transform *subject) {
    return subject->precision >= SUREFFT_F16;
}

bool transform_is_real(const transform *subject, end which) {
    return !type_is_complex(subject->type) && (which == OUTPUT) == type_is_inverse(subject->type);
}

static result read_data_types(const int data[3], transform *read) {
    for (surefft_precision precision = SUREFFT_F32; precision <= SUREFFT_BF16; precision++) {
        const int *own = precisions[precision].data;
        for (const known_type *known = types; known->name; known++) {
            /* Programs also name the real type of the same precision for the arithmetic. */
            if (type_is_double(known->type) == (precision == SUREFFT_F64) &&
                data[0] == own[known->real[INPUT]] && data[1] == own[known->real[OUTPUT]] &&
                (data[2] == own[0] || data[2] == own[1])) {
                read->type = known->type;
                read->precision = precision;
                return RESULT_SUCCESS;
            }
        }
    }
    return FAIL(RESULT_INVALID_TYPE,
                "the input, output and execution types are %d, %d and %d; use one precision, with "
                "complex data at one end or both",
                data[0], data[1], data[2]);
}

static int64_t entry(const request *asked, const void *array, int index) {
    return asked->wide ? ((const long long *)array)[index] : ((const int *)array)[index];
}

static result check_least(const char *name, int64_t value, int64_t least, result refusal) {
    if (value < least) {
        return FAIL(refusal, "%s is %" PRId64 "; it must be at least %" PRId64, name, value, least);
    }
    return RESULT_SUCCESS;
}

static result read_strides(const request *asked, end which, transform *read) {
    static const char *const names[2][3] = {{"istride", "idist", "an entry of inembed"},
                                            {"ostride", "odist", "an entry of onembed"}};
    int64_t stride = asked->axes ? 1 : asked->layout[which].stride;
    TRY(check_least(names[which][0], stride, 1, RESULT_INVALID_VALUE));
    if (read->batched) {
        read->strides[which][0] = asked->layout[which].distance;
        TRY(check_least(names[which][1], read->strides[which][0], 0, RESULT_INVALID_VALUE));
    }
    for (int axis = 0; axis < asked->rank && asked->axes; axis++) {
        read->strides[which][read->batched + axis] = asked->axes[axis].stride[which];
        TRY(check_least("a stride", asked->axes[axis].stride[which], 0, RESULT_INVALID_VALUE));
    }
    for (int axis = asked->rank - 1; axis >= 0 && !asked->axes; axis--) {
        read->strides[which][read->batched + axis] = stride;
        const int64_t embed = axis > 0 ? entry(asked, asked->layout[which].embed, axis) : 1;
        TRY(check_least(names[which][2], embed, 0, RESULT_INVALID_SIZE));
        if (__builtin_mul_overflow(stride, embed, &stride)) {
            return FAIL(RESULT_INVALID_SIZE, "%s makes a stride overflow 64 bits; check the layout",
                        names[which][2]);
        }
    }
    return RESULT_SUCCESS;
}

result transform_read(const request *asked, transform *read) {
    *read = (transform){.type = asked->type, .batched = asked->batch > 1, .shape = {asked->batch}};
    read->precision = type_is_double(asked->type) ? SUREFFT_F64 : SUREFFT_F32;
    if (asked->data_types) {
        TRY(read_data_types(asked->data_types, read));
    }
    if (!type_name(read->type)) {
        return FAIL(RESULT_INVALID_TYPE, "the type is %d; use a constant such as CUFFT_C2C",
                    read->type);
    }
    if (asked->rank < 1 || asked->rank > MOST_LENGTHS) {
        return FAIL(RESULT_INVALID_VALUE, "the rank is %d; use 1, 2 or 3", asked->rank);
    }
    REQUIRE(asked->lengths || asked->axes, "n");
    TRY(check_least("batch", asked->batch, 1, RESULT_INVALID_SIZE));
    read->rank = read->batched + asked->rank;
    for (int axis = 0; axis < asked->rank; axis++) {
        read->shape[read->batched + axis] =
            asked->axes ? asked->axes[axis].length : entry(asked, asked->lengths, axis);
        TRY(check_least("a length", read->shape[read->batched + axis], 1, RESULT_INVALID_SIZE));
    }
    read->basic = !asked->layout[INPUT].embed && !asked->axes;
    if (!asked->layout[INPUT].embed != !asked->layout[OUTPUT].embed) {
        return FAIL(RESULT_INVALID_VALUE,
                    "one of inembed and onembed is NULL; give both or neither");
    }
    for (end which = INPUT; which <= OUTPUT && !read->basic; which++) {
        TRY(read_strides(asked, which, read));
    }
    return RESULT_SUCCESS;
}

bool transform_is_same(const transform *one, const transform *other) {
    return one->type == other->type && one->precision == other->precision &&
           one->batched == other->batched && one->rank == other->rank &&
           memcmp(one->shape, other->shape, sizeof one->shape) == 0 &&
           memcmp(one->strides, other->strides, sizeof one->strides) == 0;
}

bool transform_is_reversible(const transform *subject) {
    return type_is_complex(subject->type) && !subject->has_callbacks && !subject->overlaps_itself &&
           memcmp(subject->strides[INPUT], subject->strides[OUTPUT], sizeof *subject->strides) == 0;
}

surefft_problem transform_problem(const transform *subject, bool in_place, bool inverse) {
    surefft_problem problem = surefft_describe(
        type_is_complex(subject->type) ? SUREFFT_COMPLEX : SUREFFT_REAL, subject->precision,
        subject->rank, subject->shape, in_place ? SUREFFT_IN_PLACE : 0U);
    problem.norm = SUREFFT_NORM_NONE;
    for (int axis = 1; subject->batched && axis < subject->rank; axis++) {
        problem.axes[problem.axis_count++] = axis;
    }
    if (!transform_is_reversible(subject)) {
        problem.flags |= inverse ? SUREFFT_INVERSE_ONLY : SUREFFT_FORWARD_ONLY;
    }
    /* cuFFT's leave to destroy the input saves a copy, but only where there are several axes. */
    if (type_is_inverse(subject->type) && !in_place && subject->rank - subject->batched > 1) {
        problem.flags |= SUREFFT_OVERWRITE_INPUT;
    }
    if (!subject->basic) {
        memcpy(problem.signal_strides, subject->strides[inverse], sizeof *subject->strides);
        memcpy(problem.spectrum_strides, subject->strides[!inverse], sizeof *subject->strides);
    }
    return problem;
}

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
    int data[3]; /* of input, output and arithmetic */
} known_type;

static const known_type types[] = {
    {"C2C", TYPE_C2C, {DATA_COMPLEX_F32, DATA_COMPLEX_F32, DATA_COMPLEX_F32}},
    {"R2C", TYPE_R2C, {DATA_REAL_F32, DATA_COMPLEX_F32, DATA_COMPLEX_F32}},
    {"C2R", TYPE_C2R, {DATA_COMPLEX_F32, DATA_REAL_F32, DATA_COMPLEX_F32}},
    {"Z2Z", TYPE_Z2Z, {DATA_COMPLEX_F64, DATA_COMPLEX_F64, DATA_COMPLEX_F64}},
    {"D2Z", TYPE_D2Z, {DATA_REAL_F64, DATA_COMPLEX_F64, DATA_COMPLEX_F64}},
    {"Z2D", TYPE_Z2D, {DATA_COMPLEX_F64, DATA_REAL_F64, DATA_COMPLEX_F64}},
    {NULL, 0, {0}},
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

size_t type_scalar_bytes(int type) {
    return type >= TYPE_Z2Z ? sizeof(double) : sizeof(float);
}

static result read_data_types(const int data[3], int *type) {
    for (const known_type *known = types; known->name; known++) {
        /* Programs also name the real type of the same precision for the arithmetic. */
        const int real = known->data[2] - DATA_COMPLEX_F32;
        if (data[0] == known->data[0] && data[1] == known->data[1] &&
            (data[2] == known->data[2] || data[2] == real)) {
            *type = known->type;
            return RESULT_SUCCESS;
        }
    }
    if (data[0] == DATA_REAL_F16 || data[0] == DATA_COMPLEX_F16 || data[0] == DATA_REAL_BF16 ||
        data[0] == DATA_COMPLEX_BF16) {
        return FAIL(RESULT_NOT_SUPPORTED, "16-bit data is not supported; convert it to 32 bits");
    }
    return FAIL(RESULT_INVALID_TYPE,
                "the input, output and execution types are %d, %d and %d; use one precision, with "
                "complex data at one end or both",
                data[0], data[1], data[2]);
}

static int64_t entry(const request *asked, const void *array, int index) {
    return asked->wide ? ((const long long *)array)[index] : ((const int *)array)[index];
}

static result check_least(const char *name, int64_t value, int64_t least, result failure) {
    if (value < least) {
        return FAIL(failure, "%s is %" PRId64 "; it must be at least %" PRId64, name, value, least);
    }
    return RESULT_SUCCESS;
}

static result read_strides(const request *asked, end which, transform *read) {
    static const char *const names[2][3] = {{"istride", "idist", "an entry of inembed"},
                                            {"ostride", "odist", "an entry of onembed"}};
    int64_t stride = asked->layout[which].stride;
    TRY(check_least(names[which][0], stride, 1, RESULT_INVALID_VALUE));
    if (read->batched) {
        read->strides[which][0] = asked->layout[which].distance;
        TRY(check_least(names[which][1], read->strides[which][0], 0, RESULT_INVALID_VALUE));
    }
    for (int axis = asked->rank - 1; axis >= 0; axis--) {
        read->strides[which][read->batched + axis] = stride;
        const int64_t embed = axis > 0 ? entry(asked, asked->layout[which].embed, axis) : 1;
        TRY(check_least(names[which][2], embed, 1, RESULT_INVALID_SIZE));
        if (__builtin_mul_overflow(stride, embed, &stride)) {
            return FAIL(RESULT_INVALID_SIZE, "%s makes a stride overflow 64 bits; check the layout",
                        names[which][2]);
        }
    }
    return RESULT_SUCCESS;
}

result transform_read(const request *asked, transform *read) {
    *read = (transform){.type = asked->type, .batched = asked->batch > 1, .shape = {asked->batch}};
    if (asked->data_types) {
        TRY(read_data_types(asked->data_types, &read->type));
    }
    if (!type_name(read->type)) {
        return FAIL(RESULT_INVALID_TYPE, "the type is %d; use a constant such as CUFFT_C2C",
                    read->type);
    }
    if (asked->rank < 1 || asked->rank > MOST_LENGTHS) {
        return FAIL(RESULT_INVALID_VALUE, "the rank is %d; use 1, 2 or 3", asked->rank);
    }
    REQUIRE(asked->lengths, "n");
    TRY(check_least("batch", asked->batch, 1, RESULT_INVALID_SIZE));
    read->rank = read->batched + asked->rank;
    for (int axis = 0; axis < asked->rank; axis++) {
        read->shape[read->batched + axis] = entry(asked, asked->lengths, axis);
        TRY(check_least("a length", read->shape[read->batched + axis], 1, RESULT_INVALID_SIZE));
    }
    read->basic = !asked->layout[INPUT].embed;
    if (read->basic != !asked->layout[OUTPUT].embed) {
        return FAIL(RESULT_INVALID_VALUE,
                    "one of inembed and onembed is NULL; give both or neither");
    }
    for (end which = INPUT; which <= OUTPUT && !read->basic; which++) {
        TRY(read_strides(asked, which, read));
    }
    return RESULT_SUCCESS;
}

bool transform_is_reversible(const transform *subject) {
    return type_is_complex(subject->type) &&
           memcmp(subject->strides[INPUT], subject->strides[OUTPUT], sizeof *subject->strides) == 0;
}

surefft_problem transform_problem(const transform *subject, bool in_place, bool inverse) {
    surefft_problem problem = surefft_describe(
        type_is_complex(subject->type) ? SUREFFT_COMPLEX : SUREFFT_REAL,
        type_scalar_bytes(subject->type) == sizeof(float) ? SUREFFT_F32 : SUREFFT_F64,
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

/* The verifier's callbacks, for the CPU and for GPUs, and the check of their records. */
#include "callbacks.h"

#include "values.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    unsigned calls;
    double part[2];
} record;

#define SOURCE(real, value, imaginary)                                                             \
    "struct Record { unsigned calls; double part[2]; };\n"                                         \
    "__device__ void note(Record *record, " #value " v) {\n"                                       \
    "    atomicAdd(&record->calls, 1u);\n"                                                         \
    "    record->part[0] = ((" #real " *)&v)[0];\n"                                                \
    "    record->part[1] = " #imaginary ";\n"                                                      \
    "}\n"                                                                                          \
    "__device__ " #value " load(const " #value " *element, long long index, Record *records) {\n"  \
    "    note(records + index, *element);\n"                                                       \
    "    return *element;\n"                                                                       \
    "}\n"                                                                                          \
    "__device__ void store(" #value " *element, long long index, " #value                          \
    " v, Record *records) {\n"                                                                     \
    "    note(records + index, v);\n"                                                              \
    "    *element = v;\n"                                                                          \
    "}\n"

static void pass_on(const surefft_elements *run, verify_scalar scalar, int width, bool stores) {
    const size_t bytes = (size_t)width * (size_t)verify_scalar_bytes(scalar);
    for (int64_t i = 0; i < run->count; i++) {
        char *element = (char *)run->first + i * run->stride;
        char *value = (char *)run->values + (size_t)i * bytes;
        memcpy(stores ? element : value, stores ? value : element, bytes);
        record *own = (record *)run->data + (run->index + i * run->index_step);
        /* Threads that share a signal among several filters meet at its records. */
        if (__atomic_fetch_add(&own->calls, 1, __ATOMIC_RELAXED) == 0) {
            const wide seen = verify_load_element(value, 0, width, scalar);
            own->part[0] = (double)seen.re;
            own->part[1] = (double)seen.im;
        }
    }
}

#define CALLBACKS(name, scalar, width, text)                                                       \
    static void load_##name(const surefft_elements *run) {                                         \
        pass_on(run, scalar, width, false);                                                        \
    }                                                                                              \
    static void store_##name(const surefft_elements *run) {                                        \
        pass_on(run, scalar, width, true);                                                         \
    }                                                                                              \
    static const surefft_callback name[2] = {                                                      \
        {.size = sizeof(surefft_callback), .function = load_##name, .source = (text)},             \
        {.size = sizeof(surefft_callback), .function = store_##name, .source = (text)}};

CALLBACKS(real_f32, VERIFY_F32, 1, SOURCE(float, float, 0))
CALLBACKS(real_f64, VERIFY_F64, 1, SOURCE(double, double, 0))
CALLBACKS(complex_f32, VERIFY_F32, 2, SOURCE(float, float2, v.y))
CALLBACKS(complex_f64, VERIFY_F64, 2, SOURCE(double, double2, v.y))

static const surefft_callback *callbacks_of(const surefft_problem *problem, bool of_spectrum) {
    const bool real_signal = problem->kind != SUREFFT_COMPLEX;
    const bool real = !of_spectrum ? real_signal
                                   : problem->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE) ||
                                         (real_signal && verify_real_axis(problem) < 0);
    if (problem->precision == SUREFFT_F32) {
        return real ? real_f32 : complex_f32;
    }
    return real ? real_f64 : complex_f64;
}

static bool can_run(surefft_problem problem, uint32_t direction) {
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    problem.flags |= direction;
    problem.window = problem.window ? SUREFFT_HANN : SUREFFT_NO_WINDOW;
    return surefft_workspace(&problem, &info) == SUREFFT_OK;
}

bool verify_add_callbacks(surefft_problem *problem, uint64_t seed) {
    if (problem->precision > SUREFFT_F64 || verify_has_blocks(problem, problem->lengths) ||
        problem->signal_imaginary_offset || problem->spectrum_imaginary_offset) {
        return false;
    }
    const bool inverse = !problem->convolution &&
                         (verify_hash(seed, -1) % 2 ? can_run(*problem, SUREFFT_INVERSE_ONLY)
                                                    : !can_run(*problem, SUREFFT_FORWARD_ONLY));
    problem->flags |= problem->convolution ? 0
                      : inverse            ? SUREFFT_INVERSE_ONLY
                                           : SUREFFT_FORWARD_ONLY;
    const uint64_t left_out = verify_hash(seed, -2) % 6;
    problem->load = left_out == 0 ? NULL : &callbacks_of(problem, inverse)[0];
    problem->store =
        left_out == 1 ? NULL : &callbacks_of(problem, !inverse && !problem->convolution)[1];
    return true;
}

static const surefft_buffer *part_of(const verify_records *records, int part) {
    const surefft_buffer *whole = &records->buffer;
    return whole->memory == SUREFFT_MEMORY_PARTS ? (const surefft_buffer *)whole->data + part
                                                 : whole;
}

static surefft_buffer new_records(const verify_array *array) {
    const size_t bytes = ((size_t)array->count + 1) * sizeof(record);
    return surefft_wrap(calloc(bytes, 1), bytes);
}

surefft_status verify_records_clear(const surefft_plan *plan, const verify_geometry *geometry,
                                    verify_records *records) {
    const surefft_buffer zeros = new_records(&geometry->side[records->side]);
    surefft_free(&records->buffer);
    records->buffer.size = sizeof records->buffer;
    surefft_status status = zeros.data ? surefft_allocate_bytes(plan, zeros.bytes, &records->buffer)
                                       : SUREFFT_ERROR_MEMORY;
    for (int part = 0; part < surefft_plan_part_count(plan) && status == SUREFFT_OK; part++) {
        status = surefft_copy_bytes(plan, part_of(records, part), &zeros);
    }
    free(zeros.data);
    return status;
}

/* Samples past the transform's length are not read, and a signal that meets several filters is read
 * for each. */
static int64_t calls_at(const verify_geometry *geometry, surefft_side side, const int64_t *index) {
    const verify_array *signal = &geometry->side[SUREFFT_SIGNAL];
    int64_t calls = 1;
    for (int axis = 0; axis < signal->rank && side == SUREFFT_SIGNAL; axis++) {
        if (geometry->transformed[axis]) {
            calls *= index[axis] < geometry->lengths[axis];
        } else if (geometry->problem.convolution && signal->shape[axis] == 1) {
            calls *= geometry->side[SUREFFT_RESULT].shape[axis] * geometry->terms.shape[axis];
        }
    }
    return calls;
}

static int64_t find_wrong(const verify_geometry *geometry, surefft_side side, const record *seen,
                          uint64_t seed, const char *output) {
    const verify_array *array = &geometry->side[side];
    int64_t index[SUREFFT_MAX_RANK] = {0};
    for (int64_t i = 0; i < array->count; i++, verify_array_next(array, index)) {
        const int64_t offset = verify_array_offset(array, index);
        const wide value = output ? verify_load_element(output, offset, array->width, array->scalar)
                                  : verify_random_element(array, seed, offset);
        if (seen[i].calls != calls_at(geometry, side, index) ||
            (seen[i].calls > 0 && (seen[i].part[0] != value.re || seen[i].part[1] != value.im))) {
            return i;
        }
    }
    return seen[array->count].calls > 0 ? array->count : -1;
}

void verify_records_merge(void *all, const void *some, size_t bytes) {
    record *to = all;
    const record *from = some;
    for (size_t i = 0; i < bytes / sizeof(record); i++) {
        const unsigned calls = to[i].calls + from[i].calls;
        to[i] = from[i].calls > 0 ? from[i] : to[i];
        to[i].calls = calls;
    }
}

surefft_status verify_records_check(const surefft_plan *plan, const verify_geometry *geometry,
                                    const verify_records *records, uint64_t seed,
                                    const char *output, int64_t *wrong) {
    const verify_array *array = &geometry->side[records->side];
    const surefft_buffer one = new_records(array);
    record *all = new_records(array).data;
    surefft_status status = one.data && all ? SUREFFT_OK : SUREFFT_ERROR_MEMORY;
    for (int part = 0; part < surefft_plan_part_count(plan) && status == SUREFFT_OK; part++) {
        status = surefft_copy_bytes(plan, &one, part_of(records, part));
        verify_records_merge(all, one.data, one.bytes);
    }
    *wrong = status == SUREFFT_OK ? find_wrong(geometry, records->side, all, seed, output) : -1;
    free(one.data);
    free(all);
    return status;
}

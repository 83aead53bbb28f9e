/* Makes a trial's arrays, and judges outputs against the verifier's transform in long double. */
#include "trial.h"

#include "cuda_calls.h"
#include "reference.h"
#include "values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *poisoned(size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory) {
        abort();
    }
    return memset(memory, 0xff, bytes);
}

static verify_scalar scalar_of(const trial *subject) {
    return subject->half ? subject->half : subject->type >= TYPE_Z2Z ? VERIFY_F64 : VERIFY_F32;
}

static int scalar_bytes(const trial *subject) {
    return verify_scalar_bytes(scalar_of(subject));
}

bool trial_is_real(const trial *subject, int end) {
    return end == 0 ? subject->type == TYPE_R2C || subject->type == TYPE_D2Z
                    : subject->type == TYPE_C2R || subject->type == TYPE_Z2D;
}

int trial_direction(const trial *subject) {
    const bool inverse =
        trial_is_real(subject, 1) || (subject->inverse && !trial_is_real(subject, 0));
    return inverse ? DIRECTION_INVERSE : DIRECTION_FORWARD;
}

long long trial_length(const trial *subject, int end, int axis) {
    const bool halved = axis == subject->rank - 1 && trial_is_real(subject, !end);
    return halved ? subject->n[axis] / 2 + 1 : subject->n[axis];
}

static int64_t points(const trial *subject) {
    int64_t count = 1;
    for (int axis = 0; axis < subject->rank; axis++) {
        count *= subject->n[axis];
    }
    return count;
}

static trial_layout layout_of(const trial *subject, int end) {
    trial_layout layout = subject->layout[end];
    if (layout.stride == 0) {
        layout.stride = layout.distance = 1;
        for (int axis = 0; axis < subject->rank; axis++) {
            const bool padded =
                subject->in_place && trial_is_real(subject, end) && axis == subject->rank - 1;
            layout.embed[axis] =
                padded ? subject->n[axis] / 2 * 2 + 2 : trial_length(subject, end, axis);
            layout.distance *= layout.embed[axis];
        }
    }
    return layout;
}

/* The offset in scalars of an element of the full, packed batch; -1 for a bin that is left out. */
static int64_t place(const trial *subject, int end, int64_t index) {
    const trial_layout layout = layout_of(subject, end);
    int64_t offset = 0;
    int64_t step = layout.stride;
    for (int axis = subject->rank - 1; axis >= 0; axis--) {
        const int64_t position = index % subject->n[axis];
        if (position >= trial_length(subject, end, axis)) {
            return -1;
        }
        offset += position * step;
        step *= layout.embed[axis];
        index /= subject->n[axis];
    }
    return (offset + index * layout.distance) * (trial_is_real(subject, end) ? 1 : 2);
}

static size_t span(const trial *subject, int end) {
    const int64_t last = subject->rank - 1;
    const int64_t left_out = subject->n[last] - trial_length(subject, end, (int)last);
    int64_t scalars = place(subject, end, subject->batch * points(subject) - 1 - left_out) +
                      (trial_is_real(subject, end) ? 1 : 2);
    if (subject->layout[end].stride == 0) { /* a basic array has the padding of its last row too */
        scalars = subject->batch * layout_of(subject, end).distance *
                  (trial_is_real(subject, end) ? 1 : 2);
    }
    return (size_t)(scalars * scalar_bytes(subject));
}

static void transform_forward(const trial *subject, wide *data) {
    int64_t stride = 1;
    for (int axis = subject->rank - 1; axis >= 0; stride *= subject->n[axis--]) {
        verify_reference reference;
        EXPECT(verify_reference_create(&reference, subject->n[axis]) &&
               verify_reference_run(&reference, data, subject->batch * points(subject), stride));
        verify_reference_destroy(&reference);
    }
}

static void store_input(const trial *subject, int64_t index, wide value) {
    const int64_t offset = place(subject, 0, index);
    const long double parts[] = {value.re, value.im};
    for (int part = 0; offset >= 0 && part < (trial_is_real(subject, 0) ? 1 : 2); part++) {
        verify_store(subject->input, offset + part, scalar_of(subject), (double)parts[part]);
    }
}

/* Small enough that an unscaled inverse fits in 16 bits. */
static double sample_at(const trial *subject, int64_t place) {
    return verify_round(verify_random(subject->seed, place, VERIFY_F64) / 4, scalar_of(subject));
}

static wide signal_at(const trial *subject, int64_t index) {
    const bool real = trial_is_real(subject, 0) || trial_is_real(subject, 1);
    return (wide){sample_at(subject, 2 * index), real ? 0 : sample_at(subject, 2 * index + 1)};
}

static void write_title(trial *subject) {
    const trial_layout *ends = subject->layout;
    snprintf(subject->title, sizeof subject->title,
             "seed %llu: type %#x, direction %d, %s, %lld of %lldx%lldx%lld, embed %lld,%lld "
             "stride %lld distance %lld to embed %lld,%lld stride %lld distance %lld",
             (unsigned long long)subject->seed, (unsigned)subject->type, trial_direction(subject),
             subject->in_place ? "in place" : "out of place", subject->batch, subject->n[0],
             subject->n[1], subject->n[2], ends[0].embed[1], ends[0].embed[2], ends[0].stride,
             ends[0].distance, ends[1].embed[1], ends[1].embed[2], ends[1].stride,
             ends[1].distance);
}

/* An inverse trial starts from the spectrum of a random signal, so that real ones are Hermitian. */
void trial_prepare(trial *subject) {
    const int64_t count = subject->batch * points(subject);
    const bool inverse = trial_direction(subject) == DIRECTION_INVERSE;
    write_title(subject);
    subject->bytes[0] = span(subject, 0);
    subject->bytes[1] = span(subject, 1);
    subject->input = poisoned(subject->bytes[0]);
    wide *values = subject->expected = poisoned((size_t)count * sizeof(wide));
    for (int64_t i = 0; i < count; i++) {
        values[i] = signal_at(subject, i);
    }
    transform_forward(subject, values);
    for (int64_t i = 0; i < count; i++) {
        store_input(subject, i, inverse ? values[i] : signal_at(subject, i));
        values[i] = inverse ? wide_scale(signal_at(subject, i), points(subject)) : values[i];
    }
}

void trial_destroy(trial *subject) {
    free(subject->input);
    free(subject->expected);
}

result trial_plan(const trial *subject, __typeof__(cufftMakePlanMany64) *make, int handle,
                  size_t *work_bytes) {
    trial copy = *subject;
    trial_layout *in = &copy.layout[0];
    trial_layout *out = &copy.layout[1];
    return make(handle, copy.rank, copy.n, in->stride ? in->embed : NULL,
                in->stride ? in->stride : 1, in->distance, out->stride ? out->embed : NULL,
                out->stride ? out->stride : 1, out->distance, copy.type, copy.batch, work_bytes);
}

result trial_plan_half(const trial *subject, __typeof__(cufftXtMakePlanMany) *make, int handle,
                       size_t *work_bytes) {
    const int types[2][2] = {{DATA_COMPLEX_F16, DATA_REAL_F16},
                             {DATA_COMPLEX_BF16, DATA_REAL_BF16}};
    const int *own = types[subject->half == VERIFY_BF16];
    trial copy = *subject;
    trial_layout *in = &copy.layout[0];
    trial_layout *out = &copy.layout[1];
    return make(handle, copy.rank, copy.n, in->stride ? in->embed : NULL,
                in->stride ? in->stride : 1, in->distance, own[trial_is_real(subject, 0)],
                out->stride ? out->embed : NULL, out->stride ? out->stride : 1, out->distance,
                own[trial_is_real(subject, 1)], copy.batch, work_bytes, own[0]);
}

double trial_distance(const trial *subject, const void *output, const void *other) {
    const int width = trial_is_real(subject, 1) ? 1 : 2;
    long double difference = 0;
    long double energy = 0;
    for (int64_t i = 0; i < subject->batch * points(subject); i++) {
        const int64_t offset = place(subject, 1, i);
        if (offset >= 0) {
            const wide got = verify_load_element(output, offset, width, scalar_of(subject));
            const wide wanted = other
                                    ? verify_load_element(other, offset, width, scalar_of(subject))
                                    : subject->expected[i];
            difference += wide_energy(wide_subtract(got, wanted));
            energy += wide_energy(wanted);
        }
    }
    return (double)sqrtl(difference / energy);
}

double trial_error(const trial *subject, const void *output) {
    return trial_distance(subject, output, NULL);
}

static double half_rounding(const trial *subject) {
    return subject->half == VERIFY_F16 ? 0x1p-11 : subject->half == VERIFY_BF16 ? 0x1p-8 : 0;
}

/* An inverse trial's input has been rounded too. */
double trial_bound(const trial *subject) {
    const double unit = scalar_of(subject) == VERIFY_F64 ? 3 * 0x1p-53 : 2 * 0x1p-24;
    const int roundings = trial_direction(subject) == DIRECTION_INVERSE ? 2 : 1;
    return 2 * unit * sqrt(1 + log2((double)points(subject))) + roundings * half_rounding(subject);
}

double trial_bound_as_stored(const trial *subject) {
    return subject->half ? half_rounding(subject) * sqrt(1 + log2((double)points(subject)))
                         : trial_bound(subject);
}

bool trial_expect(const trial *subject, const void *output) {
    const double error = trial_error(subject, output);
    return EXPECT_THAT(error <= trial_bound(subject), "%s: the error is %g", subject->title, error);
}

bool trial_kept_gaps(const trial *subject, const void *output) {
    const size_t bytes = subject->bytes[1];
    char *expected = poisoned(bytes);
    for (int64_t i = 0; i < subject->batch * points(subject); i++) {
        const int64_t offset = place(subject, 1, i) * scalar_bytes(subject);
        if (offset >= 0) {
            memcpy(expected + offset, (const char *)output + offset,
                   (size_t)scalar_bytes(subject) * (trial_is_real(subject, 1) ? 1 : 2));
        }
    }
    const bool kept = memcmp(expected, output, bytes) == 0;
    free(expected);
    return kept;
}

static void *allocate_poisoned(size_t bytes) {
    void *memory = NULL;
    CUDA(cuMemAlloc, &memory, bytes);
    CUDA(cuMemsetD8Async, memory, 0xff, bytes, NULL);
    return memory;
}

trial_buffers trial_upload(const trial *subject) {
    const size_t *bytes = subject->bytes;
    trial_buffers buffers;
    buffers.input = allocate_poisoned(bytes[subject->in_place && bytes[1] > bytes[0]]);
    buffers.output = subject->in_place ? buffers.input : allocate_poisoned(bytes[1]);
    CUDA(cuMemcpyAsync, buffers.input, subject->input, bytes[0], NULL);
    CUDA(cuCtxSynchronize, );
    return buffers;
}

void trial_free_buffers(trial_buffers buffers) {
    if (buffers.output != buffers.input) {
        CUDA(cuMemFree, buffers.output);
    }
    CUDA(cuMemFree, buffers.input);
}

void *download(const void *memory, size_t bytes) {
    void *copy = poisoned(bytes);
    CUDA(cuCtxSynchronize, );
    CUDA(cuMemcpyAsync, copy, memory, bytes, NULL);
    CUDA(cuCtxSynchronize, );
    return copy;
}

bool trial_is_untouched(const trial *subject, trial_buffers buffers) {
    void *input = download(buffers.input, subject->bytes[0]);
    void *output = download(buffers.output, subject->bytes[1]);
    void *poison = poisoned(subject->bytes[1]);
    const bool untouched = memcmp(input, subject->input, subject->bytes[0]) == 0 &&
                           (subject->in_place || memcmp(output, poison, subject->bytes[1]) == 0);
    free(input);
    free(output);
    free(poison);
    return untouched;
}

bool trial_finish(const trial *subject, trial_buffers buffers) {
    void *output = download(buffers.output, subject->bytes[1]);
    const bool right = trial_expect(subject, output);
    free(output);
    trial_free_buffers(buffers);
    return right;
}

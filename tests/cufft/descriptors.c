/* The calls for several GPUs. Where there are fewer than a test wants, it names one again. */
#include "cuda_calls.h"
#include "printed.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Host memory that ends at a page which nothing may touch. */
typedef struct {
    char *mapping, *data;
    size_t mapped;
} guarded;

static guarded guarded_create(size_t bytes) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    guarded made = {.mapped = (bytes / page + 2) * page};
    made.mapping =
        mmap(NULL, made.mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (made.mapping == MAP_FAILED ||
        mprotect(made.mapping + made.mapped - page, page, PROT_NONE)) {
        abort();
    }
    made.data = memset(made.mapping + made.mapped - page - bytes, 0xff, bytes);
    return made;
}

static void guarded_destroy(guarded *memory) {
    munmap(memory->mapping, memory->mapped);
}

/* From the last GPU down, so that a part's index is not its GPU. */
static int make_plan(const trial *subject, int count, size_t *work_bytes) {
    int gpus[3];
    for (int i = 0; i < count; i++) {
        gpus[i] = (count - 1 - i) % surefft_gpu_count();
    }
    int handle = 0;
    CUFFT(cufftCreate(&handle));
    CUFFT(cufftSetAutoAllocation(handle, !work_bytes));
    CUFFT(cufftXtSetGPUs(handle, count, gpus));
    CUFFT(subject->half ? trial_plan_half(subject, cufftXtMakePlanMany, handle, work_bytes)
                        : trial_plan(subject, cufftMakePlanMany64, handle, work_bytes));
    return handle;
}

static descriptor *allocate(int handle, int format) {
    descriptor *array = NULL;
    if (!CUFFT(cufftXtMalloc(handle, &array, format))) {
        exit(1);
    }
    return array;
}

static void copy_in(int handle, const trial *subject, descriptor *array) {
    guarded host = guarded_create(subject->bytes[0]);
    memcpy(host.data, subject->input, subject->bytes[0]);
    CUFFT(cufftXtMemcpy(handle, array, host.data, COPY_FROM_HOST));
    guarded_destroy(&host);
}

static void expect_output(int handle, const trial *subject, descriptor *array) {
    guarded host = guarded_create(subject->bytes[1]);
    CUFFT(cufftXtMemcpy(handle, host.data, array, COPY_TO_HOST));
    trial_expect(subject, host.data);
    EXPECT(subject->layout[1].stride == 0 || trial_kept_gaps(subject, host.data));
    guarded_destroy(&host);
}

static result execute(int handle, const trial *subject, descriptor *input, descriptor *output) {
    if (subject->half) {
        return cufftXtExecDescriptor(handle, input, output, trial_direction(subject));
    }
    switch (subject->type) {
    case TYPE_C2C:
        return cufftXtExecDescriptorC2C(handle, input, output, trial_direction(subject));
    case TYPE_R2C:
        return cufftXtExecDescriptorR2C(handle, input, output);
    case TYPE_C2R:
        return cufftXtExecDescriptorC2R(handle, input, output);
    case TYPE_Z2Z:
        return cufftXtExecDescriptorZ2Z(handle, input, output, trial_direction(subject));
    case TYPE_D2Z:
        return cufftXtExecDescriptorD2Z(handle, input, output);
    default:
        return cufftXtExecDescriptorZ2D(handle, input, output);
    }
}

/* Returns the format that the output ends in. */
static int expect_right(trial subject, int gpus, int format) {
    subject.in_place = format != FORMAT_INPUT && format != FORMAT_DISTRIBUTED_INPUT;
    trial_prepare(&subject);
    const int handle = make_plan(&subject, gpus, NULL);
    descriptor *input = allocate(handle, format);
    descriptor *output = subject.in_place ? input : allocate(handle, FORMAT_OUTPUT);
    copy_in(handle, &subject, input);
    CUFFT(execute(handle, &subject, input, output));
    expect_output(handle, &subject, output);
    const int ended = output->format;
    CUFFT(cufftXtFree(output == input ? NULL : output));
    CUFFT(cufftXtFree(input));
    CUFFT(cufftDestroy(handle));
    trial_destroy(&subject);
    return ended;
}

static const trial packed_members = {
    TYPE_R2C, 2, {8, 8}, 8, .layout = {{{8, 8}, 1, 64}, {{8, 5}, 1, 40}}, .in_place = true};

static void the_lost_batches(void) {
    const emulator_counters before = read_counters();
    expect_right(packed_members, 2, FORMAT_IN_PLACE);
    expect_no_leak(before);
}

static void a_copy_out_is_of_what_was_last_written(void) {
    trial subject = packed_members;
    trial_prepare(&subject);
    const int handle = make_plan(&subject, 2, NULL);
    descriptor *array = allocate(handle, FORMAT_IN_PLACE);
    guarded host = guarded_create(subject.bytes[0]);
    copy_in(handle, &subject, array);
    CUFFT(cufftXtMemcpy(handle, host.data, array, COPY_TO_HOST));
    EXPECT(memcmp(host.data, subject.input, subject.bytes[0]) == 0);
    guarded_destroy(&host);
    CUFFT(cufftXtFree(array));
    CUFFT(cufftDestroy(handle));
    trial_destroy(&subject);
}

static void batches(void) {
    const int types[] = {TYPE_C2C, TYPE_R2C, TYPE_C2R, TYPE_Z2Z, TYPE_D2Z, TYPE_Z2D};
    for (int i = 0; i < 6; i++) {
        const trial subject = {types[i], 1, {4}, .batch = 8};
        EXPECT(expect_right(subject, 3, FORMAT_IN_PLACE) == FORMAT_IN_PLACE);
        EXPECT(expect_right(subject, 3, FORMAT_INPUT) == FORMAT_OUTPUT);
    }
    expect_right((trial){TYPE_C2C, 1, {4}, .batch = 2}, 3, FORMAT_IN_PLACE);
    expect_right(
        (trial){TYPE_C2C, 1, {4}, 5, .layout = {{{4}, 1, 7}, {{4}, 1, 5}}, .inverse = true}, 2,
        FORMAT_INPUT);
}

static void half_precision(void) {
    trial subject = {TYPE_R2C, 1, {4}, .batch = 8, .half = VERIFY_F16};
    expect_right(subject, 3, FORMAT_IN_PLACE);
    int handle = 0;
    CUFFT(cufftCreate(&handle));
    CUFFT(cufftXtSetGPUs(handle, 2, (int[]){0, 0}));
    subject.batch = 1;
    EXPECT_REFUSAL(trial_plan_half(&subject, cufftXtMakePlanMany, handle, NULL),
                   RESULT_NOT_SUPPORTED, "cannot be split");
    subject.batch = 8;
    CUFFT(trial_plan_half(&subject, cufftXtMakePlanMany, handle, NULL));
    descriptor *array = allocate(handle, FORMAT_IN_PLACE);
    EXPECT_REFUSAL(cufftXtExecDescriptorR2C(handle, array, array), RESULT_SUCCESS, "16-bit");
    CUFFT(cufftXtFree(array));
    CUFFT(cufftDestroy(handle));
}

static void single_transforms_from_either_order(void) {
    const int types[] = {TYPE_C2C, TYPE_C2C, TYPE_R2C, TYPE_C2R};
    for (int rank = 1; rank <= 3; rank++) {
        for (int i = 0; i < 4; i++) {
            const trial subject = {types[i], rank, {4, 4, 4}, 1, .inverse = i == 1};
            EXPECT(expect_right(subject, 2, FORMAT_IN_PLACE) == FORMAT_SHUFFLED);
            EXPECT(expect_right(subject, 3, FORMAT_SHUFFLED) == FORMAT_IN_PLACE);
        }
    }
    expect_right((trial){TYPE_C2C, 1, {4}, .batch = 1}, 2, FORMAT_LINE_SHUFFLED);
    expect_right((trial){TYPE_R2C, 2, {4, 4}, .batch = 1}, 2, FORMAT_INPUT);
    expect_right((trial){TYPE_R2C, 2, {4, 4}, .batch = 1}, 2, FORMAT_DISTRIBUTED_INPUT);
    expect_right((trial){TYPE_R2C, 2, {4, 4}, 1, .layout = {{{4, 5}, 2, 0}, {{4, 3}, 3, 0}}}, 2,
                 FORMAT_IN_PLACE);
}

/* Programs run their own kernels on the parts: each holds every x, and its share of y. */
static void parts_lie_as_cufft_documents(void) {
    use_primary_context();
    trial subject = {TYPE_C2C, 2, {4, 4}, 1, .in_place = true};
    trial_prepare(&subject);
    const int handle = make_plan(&subject, 3, NULL);
    descriptor *array = allocate(handle, FORMAT_IN_PLACE);
    copy_in(handle, &subject, array);
    CUFFT(cufftXtExecDescriptor(handle, array, array, DIRECTION_FORWARD));
    const size_t first_y[] = {0, 2, 3, 4};
    float whole[4][4][2];
    for (int i = 0; i < 3; i++) {
        const size_t row_bytes = (first_y[i + 1] - first_y[i]) * sizeof **whole;
        EXPECT(array->parts->bytes[i] == 4 * row_bytes);
        char *part = download(array->parts->data[i], 4 * row_bytes);
        for (size_t x = 0; x < 4; x++) {
            memcpy(whole[x][first_y[i]], part + x * row_bytes, row_bytes);
        }
        free(part);
    }
    trial_expect(&subject, whole);
    CUFFT(cufftXtFree(array));
    CUFFT(cufftDestroy(handle));
    trial_destroy(&subject);
}

static void two_plans_share_a_descriptor(void) {
    trial forward = {TYPE_R2C, 3, {4, 4, 4}, 1, .in_place = true};
    trial inverse = {TYPE_C2R, 3, {4, 4, 4}, 1, .in_place = true};
    trial_prepare(&forward);
    trial_prepare(&inverse);
    const int there = make_plan(&forward, 2, NULL);
    const int back = make_plan(&inverse, 2, NULL);
    descriptor *array = allocate(there, FORMAT_IN_PLACE);
    copy_in(there, &forward, array);
    CUFFT(execute(there, &forward, array, array));
    CUFFT(execute(back, &inverse, array, array));
    expect_output(there, &inverse, array);
    CUFFT(cufftXtFree(array));
    CUFFT(cufftDestroy(there));
    CUFFT(cufftDestroy(back));
    trial_destroy(&forward);
    trial_destroy(&inverse);
}

/* As CuPy does it: its own work areas and descriptors, and a copy back to natural order. */
static void descriptors_built_by_the_caller(void) {
    trial subject = {TYPE_C2C, 2, {4, 4}, 1, .in_place = true};
    trial_prepare(&subject);
    size_t work_bytes[2] = {0};
    const int handle = make_plan(&subject, 2, work_bytes);
    descriptor *made[] = {allocate(handle, FORMAT_IN_PLACE), allocate(handle, FORMAT_IN_PLACE)};
    descriptor array = {.parts = made[0]->parts, .format = FORMAT_IN_PLACE};
    descriptor natural = {.parts = made[1]->parts, .format = FORMAT_IN_PLACE};
    copy_in(handle, &subject, &array);
    EXPECT_REFUSAL(execute(handle, &subject, &array, &array), RESULT_NO_WORKSPACE, "XtSetWorkArea");
    void *areas[2] = {NULL};
    for (int i = 0; i < 2; i++) {
        void *context = NULL;
        CUDA(cuDevicePrimaryCtxRetain, &context, array.parts->gpu[i]);
        CUDA(cuCtxSetCurrent, context);
        CUDA(cuMemAlloc, &areas[i], work_bytes[i]);
    }
    CUFFT(cufftXtSetWorkArea(handle, areas));
    CUFFT(execute(handle, &subject, &array, &array));
    CUFFT(cufftXtMemcpy(handle, &natural, &array, COPY_BETWEEN_GPUS));
    expect_output(handle, &subject, &natural);
    EXPECT_REFUSAL(cufftXtFree(&array), RESULT_INVALID_VALUE, "not from cufftXtMalloc");
    for (int i = 0; i < 2; i++) {
        CUDA(cuMemFree, areas[i]);
        CUFFT(cufftXtFree(made[i]));
    }
    CUFFT(cufftDestroy(handle));
    trial_destroy(&subject);
}

/* Each part of the output starts one element above that part of the input. */
static void descriptors_that_overlap(void) {
    trial subject = {TYPE_C2C, 1, {4}, .batch = 6};
    trial_prepare(&subject);
    const int handle = make_plan(&subject, 2, NULL);
    const int larger = make_plan(&(trial){TYPE_C2C, 1, {4}, .batch = 8}, 2, NULL);
    descriptor *input = allocate(larger, FORMAT_INPUT);
    descriptor_parts shifted = *input->parts;
    for (int i = 0; i < 2; i++) {
        shifted.data[i] = (char *)shifted.data[i] + sizeof(float[2]);
        shifted.bytes[i] -= sizeof(float[2]);
    }
    descriptor output = {.parts = &shifted, .format = FORMAT_OUTPUT};
    copy_in(handle, &subject, input);
    CUFFT(execute(handle, &subject, input, &output));
    expect_output(handle, &subject, &output);
    CUFFT(cufftXtFree(input));
    CUFFT(cufftDestroy(larger));
    CUFFT(cufftDestroy(handle));
    trial_destroy(&subject);
}

static void descriptors_that_do_not_fit(void) {
    const trial subject = {TYPE_C2C, 1, {4}, .batch = 8};
    const int handle = make_plan(&subject, 2, NULL);
    const int other = make_plan(&subject, 3, NULL);
    descriptor *array = allocate(handle, FORMAT_IN_PLACE);
    char host[256] = {0};
    EXPECT_REFUSAL(execute(other, &subject, array, array), RESULT_INVALID_DEVICE, "list of GPUs");
    EXPECT_REFUSAL(execute(handle, &subject, array, NULL), RESULT_INVALID_VALUE, "output is NULL");
    EXPECT_REFUSAL(cufftXtExec(handle, host, host, 1), RESULT_INVALID_PLAN, "is for 2 GPUs");
    EXPECT_REFUSAL(cufftXtMemcpy(handle, array, host, 3), RESULT_INVALID_VALUE, "type of copy");
    array->parts->bytes[1]--;
    EXPECT_REFUSAL(cufftXtMemcpy(handle, array, host, COPY_FROM_HOST), RESULT_INVALID_VALUE,
                   "part 1 of the descriptor has 127 bytes");
    CUFFT(cufftXtFree(array));
    EXPECT_REFUSAL(cufftXtMalloc(handle, &array, 7), RESULT_INVALID_VALUE, "the format is 7");
    CUFFT(cufftDestroy(handle));
    CUFFT(cufftDestroy(other));
}

/* With these factors, cuFFT's rule for finding a bin must give natural order. */
static void factors_of_a_line(void) {
    const int handle = make_plan(&(trial){TYPE_C2C, 1, {4}, .batch = 1}, 2, NULL);
    line_factors factors = {0};
    CUFFT(cufftXtQueryPlan(handle, &factors, QUERY_LINE_FACTORS));
    EXPECT(factors.points == 4 && factors.strings * factors.string_points == 4);
    for (long long place = 0; place < 4; place++) {
        const long long string = place >> factors.string_shift;
        const long long substring = place >> factors.substring_shift & factors.factor_mask[1];
        EXPECT((place & factors.substring_mask) + (string << factors.substring_shift) +
                   (substring << factors.factor_shift[0]) ==
               place);
    }
    CUFFT(cufftDestroy(handle));
}

static void expect_padding_of_zeros(const trial *subject, const float *rows) {
    const size_t length = (size_t)subject->n[subject->rank - 1];
    const size_t pitch = length / 2 * 2 + 2;
    bool zeros = true;
    for (size_t i = 0; i < subject->bytes[1] / sizeof *rows; i++) {
        zeros &= i % pitch < length || rows[i] == 0;
    }
    EXPECT_THAT(zeros, "%s: the padding is not 0", subject->title);
    trial_expect(subject, rows);
}

/* NVIDIA's sample for several GPUs compares whole buffers with those of one. */
static void a_real_inverse_leaves_the_same_padding_on_any_list(void) {
    use_primary_context();
    trial subjects[] = {{TYPE_C2R, 3, {4, 3, 8}, .batch = 1, .in_place = true},
                        {TYPE_C2R, 2, {4, 5}, .batch = 1, .in_place = true}};
    for (trial *subject = subjects; subject < subjects + 2; subject++) {
        trial_prepare(subject);
        for (int i = 0; i < 3; i++) {
            const int handle = make_plan(subject, i == 0 ? 1 : 2, NULL);
            descriptor *array = allocate(handle, i == 2 ? FORMAT_SHUFFLED : FORMAT_IN_PLACE);
            copy_in(handle, subject, array);
            CUFFT(execute(handle, subject, array, array));
            guarded host = guarded_create(subject->bytes[1]);
            CUFFT(cufftXtMemcpy(handle, host.data, array, COPY_TO_HOST));
            expect_padding_of_zeros(subject, (const float *)host.data);
            guarded_destroy(&host);
            CUFFT(cufftXtFree(array));
            CUFFT(cufftDestroy(handle));
        }
        trial_destroy(subject);
    }
}

static const test_case tests[] = {
    {"a_real_inverse_leaves_the_same_padding_on_any_list",
     a_real_inverse_leaves_the_same_padding_on_any_list},
    {"the_lost_batches", the_lost_batches},
    {"a_copy_out_is_of_what_was_last_written", a_copy_out_is_of_what_was_last_written},
    {"batches", batches},
    {"half_precision", half_precision},
    {"single_transforms_from_either_order", single_transforms_from_either_order},
    {"parts_lie_as_cufft_documents", parts_lie_as_cufft_documents},
    {"two_plans_share_a_descriptor", two_plans_share_a_descriptor},
    {"descriptors_built_by_the_caller", descriptors_built_by_the_caller},
    {"descriptors_that_overlap", descriptors_that_overlap},
    {"descriptors_that_do_not_fit", descriptors_that_do_not_fit},
    {"factors_of_a_line", factors_of_a_line},
};

TEST_MAIN(tests)

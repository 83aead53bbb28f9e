/* The user's own code at the two ends of a transform. The verifier's callbacks check that each
 * element is seen once, with its index. The others here read and write other types. */
#include "callbacks.h"
#include "fixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void check_called(const char *text, const char *device) {
    surefft_problem problem = test_problem("%s", text);
    problem.device = device;
    if (EXPECT(verify_add_callbacks(&problem, VERIFY_BOTH_CALLBACKS) && problem.load &&
               problem.store)) {
        check_problem(&problem, (verify_options){.seed = VERIFY_BOTH_CALLBACKS});
    }
}

static void check_listed(int64_t index, const void *tokens) {
    check_called(((const char *const *)tokens)[index], test_device());
}

static void each_element_is_seen_once(void) {
    static const char *const tokens[] = {
        "r2c:f32:37x64:axes=1:inplace:forward",     /* packed rows, padded, in a short last tile */
        "r2c:f32:37x64:axes=1:inverse",             /* whose middle bin is its own partner */
        "r2c:f64:3x5x15:axes=1,2:inverse",          /* an odd number of odd rows, in a chain */
        "c2c:f32:107x5:axes=0:signal=-5,1:forward", /* Bluestein, across a reversed axis */
        "r2c:f32:9x40:axes=1:signal=16,1:window=hann:power", /* sliding windows */
        "r2c:f32:65536:inverse",                        /* a long row, whose bins have mirrors */
        "dct1:f32:3x17:axes=1:forward",                 /* a mirrored signal */
        "c2c:f32:6x8:kinds=dst2,dct2:forward",          /* the parts of a complex signal */
        "r2c:f32:1x50:axes=1:convolve=same:filter=3,7", /* one signal for several filters */
    };
    in_parallel(0, COUNT(tokens), check_listed, tokens);
}

static void pieces_have_the_indices_of_the_whole(void) {
    if (device_is_cpu()) {
        test_skip("only GPUs take an array in pieces");
        return;
    }
    check_called("r2c:f32:6x8x8:forward:transposed", "cuda:0,cuda:0");
    check_called("c2c:f32:4x53:axes=1:convolve=full:filter=1,61", "cuda:0,cuda:0");
    check_called("c2c:f32:8x6x8:axes=0,2:forward:memory=6000", "cuda:0");
}

enum {
    ROWS = 5,
    SAMPLES = 48,
    BINS = SAMPLES / 2 + 1
};

static const char source[] =
    "__device__ float load(const short *sample, long long index, const float *window) {\n"
    "    return *sample * window[index % 48];\n"
    "}\n"
    "__device__ void store(float *bin, long long, float2 value, void *) {\n"
    "    *bin = sqrtf(value.x * value.x + value.y * value.y);\n"
    "}\n";

static void load_samples(const surefft_elements *run) {
    const float *window = run->data;
    for (int64_t i = 0; i < run->count; i++) {
        const short *sample = (const short *)((const char *)run->first + i * run->stride);
        ((float *)run->values)[i] =
            (float)*sample * window[(run->index + i * run->index_step) % SAMPLES];
    }
}

static void store_magnitudes(const surefft_elements *run) {
    const float *values = run->values;
    for (int64_t i = 0; i < run->count; i++) {
        *(float *)((char *)run->first + i * run->stride) = hypotf(values[2 * i], values[2 * i + 1]);
    }
}

static const surefft_callback from_integers = {sizeof(surefft_callback), load_samples, source,
                                               .element_bytes = sizeof(short)};
static const surefft_callback to_magnitudes = {sizeof(surefft_callback), store_magnitudes, source,
                                               .element_bytes = sizeof(float)};

static surefft_problem spectrogram(void) {
    surefft_problem problem = test_problem("r2c:f32:%dx%d:axes=1", ROWS, SAMPLES);
    problem.load = &from_integers;
    problem.store = &to_magnitudes;
    return problem;
}

static double magnitude_of(const short *row, const float *window, int bin) {
    double re = 0;
    double im = 0;
    for (int t = 0; t < SAMPLES; t++) {
        const double angle = 2 * M_PI * (t * bin % SAMPLES) / SAMPLES;
        re += row[t] * (double)window[t] * cos(angle);
        im -= row[t] * (double)window[t] * sin(angle);
    }
    return hypot(re, im);
}

/* A plan with its buffers, the last of which has the window. */
typedef struct {
    surefft_plan *plan;
    surefft_buffer at[3];
    surefft_run_options options;
} trial;

static bool open_trial(trial *own, surefft_problem problem) {
    *own = (trial){.at = {SUREFFT_INIT(surefft_buffer), SUREFFT_INIT(surefft_buffer),
                          SUREFFT_INIT(surefft_buffer)},
                   .options = SUREFFT_INIT(surefft_run_options)};
    own->options.load_data = &own->at[2];
    return EXPECT_OK(surefft_plan_create(&problem, &own->plan)) &&
           EXPECT_OK(surefft_allocate(own->plan, SUREFFT_SIGNAL, &own->at[0])) &&
           EXPECT_OK(surefft_allocate(own->plan, SUREFFT_SPECTRUM, &own->at[1])) &&
           EXPECT_OK(surefft_allocate_bytes(own->plan, SAMPLES * sizeof(float), &own->at[2]));
}

static void close_trial(trial *own) {
    for (int i = 0; i < COUNT(own->at); i++) {
        surefft_free(&own->at[i]);
    }
    surefft_plan_destroy(own->plan);
}

static void expect_magnitudes(surefft_problem problem, double factor) {
    short samples[ROWS][SAMPLES];
    float window[SAMPLES];
    float found[ROWS][BINS];
    uint64_t state = 1;
    for (int i = 0; i < ROWS * SAMPLES; i++) {
        samples[i / SAMPLES][i % SAMPLES] = (short)random_between(&state, -32768, 32767);
        window[i % SAMPLES] = (float)random_between(&state, 1, 64) / 64;
    }
    trial own;
    const surefft_buffer weights = surefft_wrap(window, sizeof window);
    if (open_trial(&own, problem) &&
        EXPECT(own.at[0].bytes == sizeof samples && own.at[1].bytes == sizeof found) &&
        EXPECT_OK(surefft_copy_bytes(own.plan, &own.at[2], &weights)) &&
        EXPECT_OK(surefft_copy_in(own.plan, SUREFFT_SIGNAL, &own.at[0], samples, sizeof samples)) &&
        EXPECT_OK(surefft_forward(own.plan, &own.at[0], &own.at[1], &own.options)) &&
        EXPECT_OK(surefft_copy_out(own.plan, SUREFFT_SPECTRUM, &own.at[1], found, sizeof found))) {
        double error = 0;
        double energy = 0;
        for (int i = 0; i < ROWS * BINS; i++) {
            const double wanted = factor * magnitude_of(samples[i / BINS], window, i % BINS);
            error += pow(found[i / BINS][i % BINS] - wanted, 2);
            energy += wanted * wanted;
        }
        EXPECT(sqrt(error / energy) <= error_bound(SUREFFT_F32, SAMPLES));
    }
    close_trial(&own);
}

static void integers_in_and_magnitudes_out(void) {
    surefft_problem problem = spectrogram();
    problem.flags |= SUREFFT_COMPILE_NEVER;
    expect_magnitudes(problem, 1);
}

static void other_code_gets_another_kernel(void) {
    if (device_is_cpu()) {
        test_skip("the CPU compiles nothing");
        return;
    }
    surefft_callback doubled = from_integers;
    doubled.name = "twice";
    doubled.source = "struct Complex {};\n#define scalar 2\n"
                     "__device__ float twice(const short *x, long long i, const float *w) {\n"
                     "    return scalar * *x * w[i % 48];\n}";
    surefft_problem problem = spectrogram();
    expect_magnitudes(problem, 1);
    problem.load = &doubled;
    expect_magnitudes(problem, 2);
}

static void expect_refused(surefft_callback load, uint32_t flags, const char *words) {
    surefft_problem problem = spectrogram();
    problem.load = &load;
    problem.flags |= flags;
    expect_no_plan(problem, SUREFFT_ERROR_ARGUMENT, words);
}

static void mistakes_in_code_are_quoted(void) {
    if (device_is_cpu()) {
        test_skip("the CPU compiles nothing");
        return;
    }
    surefft_callback wrong = from_integers;
    wrong.source = "\n__device__ float load(const short *, long long, void *) { return mistake; }";
    expect_refused(wrong, 0, "mistake");
    EXPECT(strstr(surefft_last_error(), "the load callback(2)") ||
           strstr(surefft_last_error(), "the load callback:2"));
    wrong.source = "__device__ float load(const int *x, long long, void *) { return *x; }";
    expect_refused(wrong, 0, "a callback does not compile");
}

static void descriptions_that_make_no_sense_are_refused(void) {
#define EXPECT_REFUSED(field, value, flags, words)                                                 \
    do {                                                                                           \
        surefft_callback changed = from_integers;                                                  \
        changed.field = value;                                                                     \
        expect_refused(changed, flags, words);                                                     \
    } while (0)
    EXPECT_REFUSED(size, 0, 0, "SUREFFT_INIT(surefft_callback)");
    EXPECT_REFUSED(name, "f(); g", 0, "the plain name of a function");
    EXPECT_REFUSED(element_bytes, 65, 0, "at most 64");
    EXPECT_REFUSED(element_bytes, 3, SUREFFT_INVERSE_ONLY, "even if the values are complex");
    EXPECT_REFUSED(element_bytes, 4, SUREFFT_IN_PLACE, "4 bytes in one and 2 in the other");
    EXPECT_REFUSED(lto_ir_bytes, 8, 0, "give lto_ir together with lto_ir_bytes");
    EXPECT_REFUSED(shared_bytes, 8, 0, "needs SUREFFT_CUFFT_SIGNATURE");
    EXPECT_REFUSED(flags, 2, 0, "flags are 0x2");
    EXPECT_REFUSED(flags, 0, SUREFFT_MEASURE, "would run the callbacks");
    if (device_is_cpu()) {
        EXPECT_REFUSED(function, NULL, 0, "needs a function");
        EXPECT_REFUSED(flags, SUREFFT_CUFFT_SIGNATURE, 0, "a GPU's memory");
    } else {
        EXPECT_REFUSED(source, NULL, 0, "needs source or lto_ir");
    }
}

static void runs_are_checked(void) {
    trial own;
    surefft_problem problem = spectrogram();
    problem.store = NULL;
    if (open_trial(&own, problem)) {
        EXPECT_ERROR(surefft_inverse(own.plan, &own.at[1], &own.at[0], &own.options),
                     SUREFFT_ERROR_ARGUMENT, "callbacks for the forward transform");
        surefft_buffer wrong = surefft_wrap(own.at[0].data, own.at[0].bytes - 1);
        EXPECT_ERROR(surefft_forward(own.plan, &wrong, &own.at[1], &own.options),
                     SUREFFT_ERROR_BUFFER_SIZE, "needs 480 bytes");
        wrong = surefft_wrap((char *)own.at[1].data + 1, own.at[0].bytes);
        EXPECT_ERROR(surefft_forward(own.plan, &wrong, &own.at[1], &own.options),
                     SUREFFT_ERROR_POINTER, "callback's element");
        if (!device_is_cpu()) {
            float window[SAMPLES];
            wrong = surefft_wrap(window, sizeof window);
            own.options.load_data = &wrong;
            EXPECT_ERROR(surefft_forward(own.plan, &own.at[0], &own.at[1], &own.options),
                         SUREFFT_ERROR_POINTER, "load_data");
        }
        own.options.load_data = own.options.store_data = &own.at[2];
        EXPECT_ERROR(surefft_forward(own.plan, &own.at[0], &own.at[1], &own.options),
                     SUREFFT_ERROR_ARGUMENT, "no store callback");
    }
    close_trial(&own);
}

static const test_case tests[] = {
    {"each_element_is_seen_once", each_element_is_seen_once},
    {"pieces_have_the_indices_of_the_whole", pieces_have_the_indices_of_the_whole},
    {"integers_in_and_magnitudes_out", integers_in_and_magnitudes_out},
    {"other_code_gets_another_kernel", other_code_gets_another_kernel},
    {"mistakes_in_code_are_quoted", mistakes_in_code_are_quoted},
    {"descriptions_that_make_no_sense_are_refused", descriptions_that_make_no_sense_are_refused},
    {"runs_are_checked", runs_are_checked},
};
TEST_MAIN(tests)

/* Faults that were reported of other libraries, each with its right values. */
#include "fixture.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SIGNAL SUREFFT_SIGNAL
#define SPECTRUM SUREFFT_SPECTRUM

/* A buffer over host memory that ends where a page that may not be touched begins. */
typedef struct {
    char *mapping;
    size_t mapped;
    surefft_buffer buffer;
} guarded;

static guarded guarded_open(size_t bytes) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t usable = (bytes + page - 1) / page * page;
    char *mapping = mmap(NULL, usable + page, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (!EXPECT(mapping != MAP_FAILED && mprotect(mapping + usable, page, PROT_NONE) == 0)) {
        exit(EXIT_FAILURE);
    }
    return (guarded){mapping, usable + page, surefft_wrap(mapping + usable - bytes, bytes)};
}

static void guarded_close(const guarded *memory) {
    munmap(memory->mapping, memory->mapped);
}

static void fill(double *values, size_t count, size_t step, double value) {
    for (size_t i = 0; i < count; i += step) {
        values[i] = value;
    }
}

/* Member m is (m + 1) (8 i + j). The ramp 0..7 has the bins 28, then -4 + 4 i cot(pi k / 8). */
static void expect_eight_ramps(const fixture *f) {
    double wanted[8][8][5][2] = {0};
    for (int m = 0; m < 8; m++) {
        wanted[m][0][0][0] = 2016 * (m + 1);
        for (int k = 1; k < 8; k++) {
            const double bin[2] = {-4, 4 / tan(M_PI * k / 8)};
            for (int part = 0; part < 2; part++) {
                wanted[m][k][0][part] = 64 * (m + 1) * bin[part];
                if (k < 5) {
                    wanted[m][0][k][part] = 8 * (m + 1) * bin[part];
                }
            }
        }
    }
    EXPECT(fabs(wanted[0][0][1][1] - 77.2548) < 5e-5 && fabs(wanted[0][1][0][1] - 618.039) < 5e-4);
    fixture_expect(f, SPECTRUM, (const double *)wanted, 1);
}

static void lost_batches(void) {
    const guarded host = guarded_open(512 * sizeof(float));
    float *packed = host.buffer.data;
    for (int i = 0; i < 512; i++) {
        const int member = i / 64;
        packed[i] = (float)((member + 1) * (i % 64));
    }
    static const char *const layouts[] = {"", ":signal=64,8,1:spectrum=40,5,1"};
    for (int i = 0; i < COUNT(layouts); i++) {
        fixture f = fixture_open(test_problem("r2c:f32:8x8x8:axes=1,2:inplace%s", layouts[i]));
        surefft_buffer small = f.buffer[SIGNAL];
        small.bytes = host.buffer.bytes;
        EXPECT_OK(surefft_copy_in(f.plan, SIGNAL, &f.buffer[SIGNAL], packed, host.buffer.bytes));
        EXPECT_ERROR(surefft_forward(f.plan, &small, &small, NULL), SUREFFT_ERROR_BUFFER_SIZE,
                     i == 0 ? "in-place real transform of 8×8×8 needs 2560 bytes (rows padded from "
                              "8 to 10 floats); the buffer has 2048"
                            : "needs 2560 bytes; the buffer has 2048");
        EXPECT_OK(surefft_forward(f.plan, &f.buffer[SIGNAL], &f.buffer[SPECTRUM], NULL));
        fixture_download(&f, SPECTRUM);
        expect_eight_ramps(&f);
        fixture_close(&f);
    }
    guarded_close(&host);
}

static void size(void) {
    /* The emulator runs a thread at a time, and would take minutes over the larger ones. */
    const int64_t longest = test_is_emulated() ? 1 << 20 : 1 << 24;
    for (int64_t n = 1 << 20; n <= longest; n *= 2) {
        fixture f = fixture_open(test_problem("c2c:f32:%" PRId64 ":forward", n));
        for (int64_t j = 0; j < n; j++) {
            const double angle = 2 * M_PI * (double)(12345 * j % n) / (double)n;
            f.values[SIGNAL][2 * j] = cos(angle);
            f.values[SIGNAL][2 * j + 1] = sin(angle);
        }
        fixture_run(&f, SIGNAL);
        double *wanted = must_allocate(f.scalars[SPECTRUM], sizeof *wanted);
        wanted[2 * 12345] = (double)n;
        fixture_expect(&f, SPECTRUM, wanted, 1);
        free(wanted);
        fixture_close(&f);
    }
}

static void crop(void) {
    fixture f = fixture_open(test_problem("r2c:f64:4:forward"));
    double ramp[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    const surefft_buffer host = surefft_wrap(ramp, sizeof ramp);
    surefft_buffer longer = SUREFFT_INIT(surefft_buffer);
    EXPECT_OK(surefft_allocate_bytes(f.plan, sizeof ramp, &longer));
    EXPECT_OK(surefft_copy_bytes(f.plan, &longer, &host));
    EXPECT_OK(surefft_forward(f.plan, &longer, &f.buffer[SPECTRUM], NULL));
    fixture_download(&f, SPECTRUM);
    fixture_expect(&f, SPECTRUM, (const double[]){6, 0, -2, 2, -2, 0}, 1);
    surefft_free(&longer);
    fixture_close(&f);
}

static void padded_round_trip(void) {
    static const char *const shapes[] = {"13x17x19", "512x510"};
    for (int i = 0; i < COUNT(shapes); i++) {
        fixture f = fixture_open(test_problem("r2c:f32:%s:inplace:norm=none", shapes[i]));
        fixture_fill_random(&f, SIGNAL, 1);
        double *wanted = fixture_keep_values(&f, SIGNAL);
        for (size_t j = 0; j < f.scalars[SIGNAL]; j++) {
            wanted[j] *= (double)f.scalars[SIGNAL];
        }
        fixture_run(&f, SIGNAL);
        fixture_run(&f, SPECTRUM);
        fixture_expect(&f, SIGNAL, wanted, 2);
        free(wanted);
        fixture_close(&f);
    }
}

static void padding_forgotten(void) {
    fixture f = fixture_open(test_problem("r2c:f32:52x52x52:inplace:forward"));
    surefft_buffer small = f.buffer[SIGNAL];
    small.bytes = sizeof(float[52][52][52]);
    EXPECT_ERROR(surefft_forward(f.plan, &small, &small, NULL), SUREFFT_ERROR_BUFFER_SIZE,
                 "rows padded from 52 to 54 floats");
    EXPECT(strstr(surefft_last_error(), "146016 floats in all") != NULL);
    fixture_close(&f);
}

/* The emulator guards its own buffers; on a real GPU it takes compute-sanitizer to see the read. */
static void nothing_read_past_input(void) {
    const int members = test_is_emulated() ? 8 : 488;
    fixture f = fixture_open(test_problem("r2c:f32:%dx16384:axes=1:forward", members));
    const guarded host = guarded_open(f.buffer[SIGNAL].bytes);
    const surefft_buffer own = f.buffer[SIGNAL];
    EXPECT(own.bytes == (size_t)members * sizeof(float[16384]));
    f.buffer[SIGNAL] = device_is_cpu() ? host.buffer : own;
    fill(f.values[SIGNAL], f.scalars[SIGNAL], 1, 1);
    fixture_run(&f, SIGNAL);
    double *wanted = must_allocate(f.scalars[SPECTRUM], sizeof *wanted);
    fill(wanted, f.scalars[SPECTRUM], 2 * 8193, 16384);
    fixture_expect(&f, SPECTRUM, wanted, 1);
    free(wanted);
    f.buffer[SIGNAL] = own;
    guarded_close(&host);
    fixture_close(&f);
}

static void two_columns(void) {
    fixture f = fixture_open(test_problem("c2c:f64:4096x2:axes=0:forward"));
    fill(f.values[SIGNAL], f.scalars[SIGNAL], 2, 1);
    fixture_run(&f, SIGNAL);
    static const double wanted[4096 * 2 * 2] = {4096, 0, 4096, 0};
    fixture_expect(&f, SPECTRUM, wanted, 1);
    fixture_close(&f);
}

static void column_major(void) {
    static const char *const sets[] = {"0", "1", "2", "0,1", "0,2", "1,2", "0,1,2"};
    for (int i = 0; i < COUNT(sets); i++) {
        fixture rows = fixture_open(test_problem("c2c:f64:3x4x5:axes=%s:forward", sets[i]));
        fixture columns = fixture_open(
            test_problem("c2c:f64:3x4x5:axes=%s:signal=1,3,12:spectrum=1,3,12:forward", sets[i]));
        fixture_fill_random(&rows, SIGNAL, 1);
        fixture_fill_random(&columns, SIGNAL, 1);
        fixture_run(&rows, SIGNAL);
        fixture_run(&columns, SIGNAL);
        fixture_expect(&columns, SPECTRUM, rows.values[SPECTRUM], 2);
        check_problem(&columns.problem, (verify_options){.seed = 1});
        fixture_close(&rows);
        fixture_close(&columns);
    }
}

static void alignment(void) {
    fixture f = fixture_open(test_problem("r2c:f64:35x35x35:forward"));
    for (surefft_side side = SIGNAL; side <= SPECTRUM; side++) {
        surefft_free(&f.buffer[side]);
        EXPECT_OK(surefft_allocate_bytes(f.plan, f.layout[side].bytes + 8, &f.buffer[side]));
        f.buffer[side].offset = 8;
        EXPECT(((uintptr_t)f.buffer[side].data + 8) % 16 == 8);
    }
    fill(f.values[SIGNAL], f.scalars[SIGNAL], 1, 1);
    fixture_run(&f, SIGNAL);
    static const double wanted[35 * 35 * 18 * 2] = {42875};
    fixture_expect(&f, SPECTRUM, wanted, 1);
    fixture_close(&f);
}

static void launch_limits(void) {
    fixture f = fixture_open(test_problem("r2c:f32:65536x2:axes=1:forward"));
    for (int b = 0; b < 65536; b++) {
        f.values[SIGNAL][2 * b] = b;
        f.values[SIGNAL][2 * b + 1] = 1;
    }
    fixture_run(&f, SIGNAL);
    for (int b = 0; b < 65536; b++) {
        const double *bins = &f.values[SPECTRUM][4 * b];
        if (!EXPECT_THAT(bins[0] == b + 1 && bins[1] == 0 && bins[2] == b - 1 && bins[3] == 0,
                         "member %d is (%g, %g)", b, bins[0], bins[2])) {
            break;
        }
    }
    fixture_close(&f);
}

static void input_kept(void) {
    fixture f = fixture_open(test_problem("r2c:f32:2x2:norm=none:inverse"));
    fill(f.values[SPECTRUM], f.scalars[SPECTRUM], 1, 1);
    fixture_run(&f, SPECTRUM);
    fixture_expect(&f, SIGNAL, (const double[]){4, 0, 0, 0}, 1);
    fixture_download(&f, SPECTRUM);
    for (size_t i = 0; i < f.scalars[SPECTRUM]; i++) {
        EXPECT(f.values[SPECTRUM][i] == 1);
    }
    fixture_close(&f);
}

static void not_hermitian(void) {
    static double ones[16384];
    fill(ones, 16384, 1, 1);
    for (int n = 8192; n <= 16384; n *= 2) {
        fixture f = fixture_open(test_problem("r2c:f32:%d:norm=none:inverse", n));
        f.values[SPECTRUM][0] = 1;
        f.values[SPECTRUM][1] = 100;
        fixture_run(&f, SPECTRUM);
        fixture_expect(&f, SIGNAL, ones, 1);
        fixture_close(&f);
    }
}

static void empty(void) {
    const surefft_problem no_points = test_problem("c2c:2x0x4:axes=1");
    surefft_plan *plan;
    EXPECT_ERROR(surefft_plan_create(&no_points, &plan), SUREFFT_ERROR_ARGUMENT,
                 "axis 1 has length 0");

    fixture f = fixture_open(test_problem("r2c:0x2x16:axes=-1"));
    const surefft_layout *result = &f.layout[SPECTRUM];
    EXPECT(result->shape[0] == 0 && result->shape[1] == 2 && result->shape[2] == 9);
    EXPECT(result->bytes == 0);
    const surefft_buffer nothing = surefft_wrap(NULL, 0);
    EXPECT_OK(surefft_forward(f.plan, &nothing, &nothing, NULL));
    EXPECT_OK(surefft_inverse(f.plan, &nothing, &nothing, NULL));
    check_problem(&f.problem, (verify_options){.seed = 1});
    fixture_close(&f);
}

static const test_case tests[] = {
    {"lost_batches", lost_batches},
    {"size", size},
    {"crop", crop},
    {"padded_round_trip", padded_round_trip},
    {"padding_forgotten", padding_forgotten},
    {"nothing_read_past_input", nothing_read_past_input},
    {"two_columns", two_columns},
    {"column_major", column_major},
    {"alignment", alignment},
    {"launch_limits", launch_limits},
    {"input_kept", input_kept},
    {"not_hermitian", not_hermitian},
    {"empty", empty},
};
TEST_MAIN(tests)

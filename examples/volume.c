/* A real 1499 x 329 x 225 volume, forward and back, in place: 446 MB, with a prime axis and no
 * second copy on the device. Usage: surefft-demo [auto | cpu | cuda:N] */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <surefft.h>
#include <time.h>

enum {
    DEPTH = 1499,
    ROWS = 329,
    COLUMNS = 225,
    PLANE = ROWS * COLUMNS,
    POINTS = DEPTH * PLANE
};

typedef float volume_function(int point);

/* x[k][i][j] = 225 i + j + 1 */
static float ramp(int point) {
    return (float)(point % PLANE + 1);
}

/* The ramp is constant along the prime axis, so it would hide most faults there. */
static float noise(int point) {
    uint64_t bits = (uint64_t)point * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 32) * UINT64_C(0xbf58476d1ce4e5b9);
    return (float)(bits >> 40) * 0x1p-23f - 1;
}

static void require(surefft_status status) {
    if (status != SUREFFT_OK) {
        fprintf(stderr, "surefft-demo: %s\n", surefft_last_error());
        exit(EXIT_FAILURE);
    }
}

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static void print_plan(const surefft_plan *plan, const surefft_buffer *data, double plan_ms) {
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    surefft_device_info device = SUREFFT_INIT(surefft_device_info);
    require(surefft_plan_get_info(plan, &info));
    require(surefft_device_get_info(info.device, &device));
    printf("volume     %d x %d x %d, real f32, in place, %.0f MB\n", DEPTH, ROWS, COLUMNS,
           (double)data->bytes / 1e6);
    printf("device     %s (%s)\n", device.device, device.model);
    printf("workspace  %.2f MB\n", (double)(info.table_bytes + info.scratch_bytes) / 1e6);
    printf("planning   %.0f ms\n", plan_ms);
}

/* Bin 0 is the sum of the input; for the ramp, 1499 * 74025 * 74026 / 2 = 4107091100175. */
static bool check(volume_function *input, const float *returned, float bin_zero) {
    double sum = 0;
    double energy = 0;
    double missed = 0;
    for (int point = 0; point < POINTS; point++) {
        const double value = input(point);
        sum += value;
        energy += value * value;
        missed += (returned[point] - value) * (returned[point] - value);
    }
    const double bound = 2 * (2 * 0x1p-24 * sqrt(1 + log2(POINTS))); /* for two transforms */
    const double error = sqrt(missed / energy);
    printf("  bin 0       %.7g (exactly %.13g)\n", bin_zero, sum);
    printf("  round trip  error %.2g (at most %.2g)\n", error, bound);
    /* A typical bin is as large as the root of the energy. */
    return error <= bound && fabs(bin_zero - sum) <= bound * fmax(fabs(sum), sqrt(energy));
}

static bool round_trip(const surefft_plan *plan, const surefft_buffer *data, float *host,
                       const char *name, volume_function *input) {
    for (int point = 0; point < POINTS; point++) {
        host[point] = input(point);
    }
    require(surefft_copy_in(plan, SUREFFT_SIGNAL, data, host, POINTS * sizeof *host));

    const double forward_start = now_ms();
    require(surefft_forward(plan, data, data, NULL));
    require(surefft_wait(plan));
    const double forward_ms = now_ms() - forward_start;

    float bin_zero;
    surefft_buffer to = surefft_wrap(&bin_zero, sizeof bin_zero);
    to.memory = SUREFFT_MEMORY_HOST;
    const surefft_buffer from = surefft_wrap(data->data, sizeof bin_zero);
    require(surefft_copy_bytes(plan, &to, &from));

    const double inverse_start = now_ms();
    require(surefft_inverse(plan, data, data, NULL));
    require(surefft_wait(plan));
    const double inverse_ms = now_ms() - inverse_start;

    require(surefft_copy_out(plan, SUREFFT_SIGNAL, data, host, POINTS * sizeof *host));
    printf("%s\n  time        %.2f ms forward, %.2f ms inverse\n", name, forward_ms, inverse_ms);
    return check(input, host, bin_zero);
}

int main(int argc, char **argv) {
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        puts("usage: surefft-demo [auto | cpu | cuda:N]");
        return strcmp(argv[1], "--help") == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    const int64_t shape[] = {DEPTH, ROWS, COLUMNS};
    surefft_problem problem =
        surefft_describe(SUREFFT_REAL, SUREFFT_F32, 3, shape, SUREFFT_IN_PLACE);
    problem.device = argc == 2 ? argv[1] : "auto";

    surefft_plan *plan;
    surefft_buffer data = SUREFFT_INIT(surefft_buffer);
    const double start = now_ms();
    require(surefft_plan_create(&problem, &plan));
    const double plan_ms = now_ms() - start;
    require(surefft_allocate(plan, SUREFFT_SIGNAL, &data));
    print_plan(plan, &data, plan_ms);

    /* Packed: the copies add and remove the padding of the rows. */
    float *host = malloc(POINTS * sizeof *host);
    if (!host) {
        perror("surefft-demo: cannot allocate the volume on the host");
        return EXIT_FAILURE;
    }
    bool right = round_trip(plan, &data, host, "ramp", ramp);
    right &= round_trip(plan, &data, host, "random data", noise);
    puts(right ? "right" : "WRONG");

    free(host);
    surefft_free(&data);
    surefft_plan_destroy(plan);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

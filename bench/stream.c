/* Times a real volume of 4.2 GB in host memory under a limit of 512 MiB, beside plain copies of the
 * same array to the GPU and back. The GPU must have room for the array, for the sake of those
 * copies. */
#include "driver.h"
#include "failure.h"
#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROUNDS = 3
};

static void check(surefft_status status) {
    if (!bench_succeeded(status)) {
        exit(EXIT_FAILURE);
    }
}

static double now(void) {
    return bench_wall_ms() / 1e3;
}

static void *allocate_pinned(size_t bytes) {
    void *memory;
    return driver_open(0) && DRIVER(MemHostAlloc, &memory, bytes, 0) ? memory : NULL;
}

static float value_at(size_t index) {
    return (float)(index % 1021) / 1024;
}

/* A guard against timing the wrong thing; `surefft check` is the real test. It passes over the
 * padding of real rows. */
static void check_round_trip(const surefft_layout *layout, const float *values) {
    const size_t row = (size_t)layout->shape[2];
    const size_t pitch = (size_t)layout->strides[1];
    for (size_t first = 0; first < layout->bytes / sizeof(float); first += pitch) {
        for (size_t i = first; i < first + row; i++) {
            if (!(fabsf(values[i] - value_at(i)) < 1e-4F)) {
                errx(EXIT_FAILURE, "value %zu did not come back", i);
            }
        }
    }
}

static void measure(const surefft_plan *plan, const surefft_buffer *array, const char *kind) {
    surefft_buffer whole = SUREFFT_INIT(surefft_buffer);
    check(surefft_allocate_bytes(plan, array->bytes, &whole));
    for (size_t i = 0; i < array->bytes / sizeof(float); i++) {
        ((float *)array->data)[i] = value_at(i);
    }
    for (int round = 0; round < ROUNDS; round++) {
        const double start = now();
        for (int copy = 0; copy < 2; copy++) {
            check(surefft_copy_bytes(plan, &whole, array));
            check(surefft_copy_bytes(plan, array, &whole));
        }
        const double copied = now();
        check(surefft_forward(plan, array, array, NULL));
        const double there = now();
        check(surefft_inverse(plan, array, array, NULL));
        const double back = now();
        printf("%-8s  two round trips %.3f s  forward %.3f s (%.2f)  inverse %.3f s (%.2f)\n", kind,
               copied - start, there - copied, (there - copied) / (copied - start), back - there,
               (back - there) / (copied - start));
    }
    surefft_free(&whole);
}

int main(void) {
    static const int64_t shape[] = {2700, 700, 560};
    surefft_problem problem =
        surefft_describe(SUREFFT_REAL, SUREFFT_F32, 3, shape, SUREFFT_IN_PLACE);
    problem.device = "cuda:0";
    problem.memory_limit = 512 << 20;
    surefft_plan *plan = NULL;
    surefft_layout layout = SUREFFT_INIT(surefft_layout);
    check(surefft_plan_create(&problem, &plan));
    check(surefft_plan_get_layout(plan, SUREFFT_SIGNAL, &layout));
    for (int pinned = 0; pinned < 2; pinned++) {
        surefft_buffer array = surefft_wrap(
            pinned ? allocate_pinned(layout.bytes) : malloc(layout.bytes), layout.bytes);
        array.memory = SUREFFT_MEMORY_HOST;
        if (!array.data) {
            errx(EXIT_FAILURE, "the host cannot supply %zu bytes", layout.bytes);
        }
        measure(plan, &array, pinned ? "pinned" : "pageable");
        check_round_trip(&layout, array.data);
        free(pinned ? NULL : array.data);
    }
    surefft_plan_destroy(plan);
    return EXIT_SUCCESS;
}

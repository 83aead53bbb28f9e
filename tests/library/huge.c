/* Problems of gigabytes, whose indices pass 32 bits. The largest two are filled and checked a plane
 * at a time, so the host needs no copy of them. */
#include "fixture.h"

#include <math.h>
#include <stdlib.h>

#define GIB ((size_t)1 << 30)

static bool has_memory(size_t bytes) {
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    EXPECT_OK(surefft_device_get_info(test_device(), &info));
    if (info.memory_bytes < bytes) {
        test_skip("the device has too little memory");
    }
    return info.memory_bytes >= bytes;
}

typedef struct {
    surefft_plan *plan;
    surefft_buffer data;
    int64_t planes;
    size_t plane_bytes;
    float *host; /* one plane */
} volume;

static bool volume_open(volume *v, surefft_problem problem) {
    *v = (volume){.data = SUREFFT_INIT(surefft_buffer), .planes = problem.shape[0]};
    if (!EXPECT_OK(surefft_plan_create(&problem, &v->plan)) ||
        !EXPECT_OK(surefft_allocate(v->plan, SUREFFT_SIGNAL, &v->data))) {
        surefft_plan_destroy(v->plan);
        return false;
    }
    v->plane_bytes = v->data.bytes / (size_t)v->planes;
    v->host = must_allocate(v->plane_bytes, 1);
    return true;
}

static void volume_close(volume *v) {
    free(v->host);
    surefft_free(&v->data);
    surefft_plan_destroy(v->plan);
}

enum {
    HOST = -1
};

static surefft_buffer plane_at(const volume *v, int64_t plane) {
    char *start =
        plane == HOST ? (char *)v->host : (char *)v->data.data + (size_t)plane * v->plane_bytes;
    return surefft_wrap(start, v->plane_bytes);
}

static void copy_plane(const volume *v, int64_t to, int64_t from) {
    const surefft_buffer ends[2] = {plane_at(v, to), plane_at(v, from)};
    EXPECT_OK(surefft_copy_bytes(v->plan, &ends[0], &ends[1]));
}

static void spread_host_plane(const volume *v) {
    for (int64_t plane = 0; plane < v->planes; plane++) {
        copy_plane(v, plane, plane == 0 ? HOST : 0);
    }
}

enum {
    EDGE = 1292,
    PADDED_EDGE = EDGE + 2
};

static double distance_from_ones(const volume *v) {
    double error = 0;
    for (int64_t plane = 0; plane < EDGE; plane++) {
        copy_plane(v, HOST, plane);
        for (int row = 0; row < EDGE; row++) {
            for (int i = 0; i < EDGE; i++) {
                const double difference = v->host[row * PADDED_EDGE + i] - 1;
                error += difference * difference;
            }
        }
    }
    return sqrt(error / pow(EDGE, 3));
}

static void cube_of_ones(void) {
    volume v;
    if (!has_memory(10 * GIB) ||
        !volume_open(&v, test_problem("r2c:f32:%dx%dx%d:inplace", EDGE, EDGE, EDGE))) {
        return;
    }
    for (int i = 0; i < EDGE * PADDED_EDGE; i++) {
        v.host[i] = 1;
    }
    spread_host_plane(&v);
    const double bound = error_bound(SUREFFT_F32, pow(EDGE, 3));
    EXPECT_OK(surefft_forward(v.plan, &v.data, &v.data, NULL));
    copy_plane(&v, HOST, 0);
    EXPECT_THAT(fabs(v.host[0] / pow(EDGE, 3) - 1) <= bound, "bin 0 is %.9g", v.host[0]);
    EXPECT_OK(surefft_inverse(v.plan, &v.data, &v.data, NULL));
    const double error = distance_from_ones(&v);
    EXPECT_THAT(error <= 2 * bound, "the round trip's relative error is %.3g", error);
    volume_close(&v);
}

/* 4100 planes of 2^20 elements, with an impulse in the last, past element 2^32. */
enum {
    PLANES = 4100,
    SIDE = 1024,
    IMPULSE_ROW = 1001,
    IMPULSE_COLUMN = 1021
};

static double distance_from_wave(const volume *v, int64_t plane) {
    copy_plane(v, HOST, plane);
    double error = 0;
    for (int64_t i = 0; i < SIDE * SIDE; i++) {
        const int64_t steps = i / SIDE * IMPULSE_ROW + i % SIDE * IMPULSE_COLUMN;
        const double turns =
            (double)(plane * (PLANES - 1) % PLANES) / PLANES + (double)(steps % SIDE) / SIDE;
        error += pow(v->host[2 * i] - cos(2 * M_PI * turns), 2) +
                 pow(v->host[2 * i + 1] + sin(2 * M_PI * turns), 2);
    }
    return sqrt(error) / SIDE;
}

static double distance_from_impulse(const volume *v, int64_t plane) {
    copy_plane(v, HOST, plane);
    v->host[2 * (IMPULSE_ROW * SIDE + IMPULSE_COLUMN)] -= plane == PLANES - 1 ? 1 : 0;
    double error = 0;
    for (int i = 0; i < 2 * SIDE * SIDE; i++) {
        error += pow(v->host[i], 2);
    }
    return sqrt(error);
}

static void over_32_bits(void) {
    volume v;
    if (!has_memory(36 * GIB) ||
        !volume_open(&v, test_problem("c2c:f32:%dx%dx%d:inplace", PLANES, SIDE, SIDE))) {
        return;
    }
    spread_host_plane(&v);
    v.host[2 * (IMPULSE_ROW * SIDE + IMPULSE_COLUMN)] = 1;
    copy_plane(&v, PLANES - 1, HOST);
    /* Either side of where bytes, floats and elements pass 2^31 and 2^32. */
    static const int planes[] = {0,    3,    255,  256,  511,  512, 1023,
                                 1024, 2047, 2048, 4095, 4096, 4099};
    const double bound = error_bound(SUREFFT_F32, (double)PLANES * SIDE * SIDE);
    EXPECT_OK(surefft_forward(v.plan, &v.data, &v.data, NULL));
    for (int i = 0; i < COUNT(planes); i++) {
        const double error = distance_from_wave(&v, planes[i]);
        EXPECT_THAT(error <= bound, "forward: plane %d is off by %.3g", planes[i], error);
    }
    EXPECT_OK(surefft_inverse(v.plan, &v.data, &v.data, NULL));
    for (int i = 0; i < COUNT(planes); i++) {
        const double error = distance_from_impulse(&v, planes[i]);
        EXPECT_THAT(error <= 2 * bound, "inverse: plane %d is off by %.3g", planes[i], error);
    }
    volume_close(&v);
}

static void long_power_of_two(void) {
    if (has_memory(3 * GIB)) {
        check_token("c2c:f32:134217728:inplace");
    }
}

static void long_prime(void) {
    if (has_memory(7 * GIB)) {
        check_token("r2c:f32:100000007:inplace");
    }
}

static const test_case tests[] = {
    {"cube_of_ones", cube_of_ones},
    {"over_32_bits", over_32_bits},
    {"long_power_of_two", long_power_of_two},
    {"long_prime", long_prime},
};
TEST_MAIN(tests)

/* The short cuts that make planning cheap give what the long ways would. */
#include "base/integers.h"
#include "base/memo.h"
#include "base/roots.h"
#include "base/text.h"
#include "base/twofold_transform.h"
#include "device/cpu/plan.h"
#include "test.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A 128th of the last bit of a double near 1. It allows for the errors of the references. */
static const long double tolerance = 0x1p-60L;

static sf_wide root_by_the_c_library(int64_t k, int64_t n) {
    const long double angle = -2 * acosl(-1) * (2 * k > n ? k - n : k) / n;
    return (sf_wide){cosl(angle), sinl(angle)};
}

static long double distance(sf_wide a, sf_wide b) {
    return hypotl(a.re - b.re, a.im - b.im);
}

static void roots_have_more_bits_than_a_double(void) {
    static const int64_t orders[] = {1, 2, 3, 8, 1000, 4096, 27826, 1000003, 30000000001};
    for (int i = 0; i < SF_COUNT(orders); i++) {
        const int64_t n = orders[i];
        sf_roots roots;
        if (!EXPECT_OK(sf_roots_create(&roots, n))) {
            return;
        }
        for (int64_t k = n - 1; k >= 0; k -= 1 + n / 5003) {
            const sf_wide root = sf_wide_of(sf_roots_twofold(&roots, k));
            EXPECT_THAT(distance(root, root_by_the_c_library(k, n)) <= tolerance,
                        "root %" PRId64 " of %" PRId64, k, n);
        }
        sf_roots_destroy(&roots);
    }
}

/* The samples are w(j f, n) for one f, plus an impulse, so the bins are known. The tone reaches the
 * largest magnitude that a filter can. */
static void expect_a_precise_spectrum(int n) {
    const int64_t frequency = n / 3;
    sf_twofold *values = calloc((size_t)n, sizeof *values);
    sf_roots roots;
    if (!EXPECT(values) || !EXPECT_OK(sf_roots_create(&roots, n))) {
        exit(1);
    }
    for (int64_t j = 0; j < n; j++) {
        values[j] = sf_twofold_normalise(sf_roots_twofold(&roots, j * frequency % n));
    }
    values[1].high[0] += 1;
    sf_odometer places;
    EXPECT_OK(sf_twofold_transform(values, n, &places));
    for (int k = 0; k < n; k++) {
        sf_wide expected = root_by_the_c_library(k, n);
        expected.re += (k + frequency) % n == 0 ? n : 0;
        const sf_wide bin = sf_wide_of(values[sf_odometer_next(&places)]);
        EXPECT_THAT(distance(bin, expected) <= n * tolerance, "bin %d of %d", k, n);
    }
    sf_roots_destroy(&roots);
    free(values);
}

static void filters_are_transformed_precisely(void) {
    static const int lengths[] = {2, 3, 4, 8, 28, 156, 2 * 59 * 61, 19683, 27000, 28672, 32768};
    for (int i = 0; i < SF_COUNT(lengths); i++) {
        expect_a_precise_spectrum(lengths[i]);
    }
}

static void no_line_costs_less_than_its_bound(void) {
    for (int bytes = 16; bytes <= 64; bytes *= 2) {
        const sf_cpu_vectors vectors = sf_cpu_vectors_of(bytes, sizeof(float));
        for (int length = 1; length < vectors.capacity; length += 1 + length / 500) {
            sf_line line;
            const int rough = (int)sf_rough_part(length, SF_MAX_PRIME_RADIX);
            const bool halved = length % 4 == 3;
            const int outputs = halved ? length / 2 + 1 : length;
            EXPECT_THAT(sf_cpu_line_bound(&vectors, length, rough, halved) <=
                            sf_cpu_line_choose(&vectors, length, length, outputs, &line) *
                                (1 + 1e-9),
                        "%d points in vectors of %d bytes", length, bytes);
        }
    }
}

/* Returns whether the memo knew the result, whose length and bytes follow from the number. */
static bool ask_the_memo(int number) {
    static const char topic[] = "test";
    const sf_memo_key key = {topic, &number, sizeof number};
    char expected[1 << 14];
    char found[sizeof expected];
    const size_t bytes = (size_t)number % sizeof expected + 1;
    memset(expected, number, bytes);
    if (sf_memo_find(key, found, bytes)) {
        return EXPECT(memcmp(found, expected, bytes) == 0);
    }
    sf_memo_keep(key, expected, bytes);
    return false;
}

static void the_memo_forgets_when_it_is_full(void) {
    EXPECT(!ask_the_memo(1 << 30));
    EXPECT(ask_the_memo(1 << 30));
    for (int number = 0; number < 1 << 14; number++) {
        ask_the_memo(number << 14); /* small results fill the slots */
    }
    EXPECT(!ask_the_memo(1 << 30));
    for (int number = 8000; number < 9000; number++) {
        ask_the_memo(number); /* large ones fill the bytes */
    }
    EXPECT(!ask_the_memo(1 << 30));
}

static void *keep_asking(void *stop) {
    for (int number = 0; !*(atomic_bool *)stop; number = (number + 7) % 3000) {
        ask_the_memo(number);
    }
    return NULL;
}

static void the_memo_survives_a_fork_beside_other_threads(void) {
    atomic_bool stop = false;
    pthread_t thread;
    if (!EXPECT(pthread_create(&thread, NULL, keep_asking, &stop) == 0)) {
        return;
    }
    for (int i = 0; i < 50; i++) {
        ask_the_memo(i);
        const pid_t child = fork();
        if (child == 0) {
            alarm(20);
            ask_the_memo(5);
            _exit(!ask_the_memo(5));
        }
        int status = -1;
        EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    }
    stop = true;
    pthread_join(thread, NULL);
}

#define SAMPLE "%s·%d, %d and %" PRId64 "; %.2f%% of %d", "a", 0, INT32_MIN, INT64_MIN, 0.5, 7

static void print_sample(FILE *out, const void *subject) {
    (void)subject;
    sf_print(out, SAMPLE);
}

static void text_is_printed_as_by_printf(void) {
    char expected[100];
    snprintf(expected, sizeof expected, SAMPLE);
    char *text = NULL;
    if (EXPECT_OK(sf_text_create(print_sample, NULL, &text))) {
        EXPECT_THAT(strcmp(text, expected) == 0, "%s", text);
    }
    free(text);
}

static const test_case tests[] = {
    {"roots_have_more_bits_than_a_double", roots_have_more_bits_than_a_double},
    {"filters_are_transformed_precisely", filters_are_transformed_precisely},
    {"no_line_costs_less_than_its_bound", no_line_costs_less_than_its_bound},
    {"the_memo_forgets_when_it_is_full", the_memo_forgets_when_it_is_full},
    {"the_memo_survives_a_fork_beside_other_threads",
     the_memo_survives_a_fork_beside_other_threads},
    {"text_is_printed_as_by_printf", text_is_printed_as_by_printf},
};
TEST_MAIN(tests)

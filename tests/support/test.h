/* What every test program uses. A program is a list of tests; it runs those named as arguments, or
 * all, on the device in SUREFFT_TEST_DEVICE ("cpu" if unset). If SUREFFT_TEST_MATCH is set, only
 * those whose names contain it run. */
#ifndef TEST_H
#define TEST_H

#include <stdbool.h>
#include <stddef.h>
#include <surefft.h>

typedef struct {
    const char *name;
    void (*run)(void);
} test_case;

/* Returns the exit status: 1 if a test failed, 77 if all were skipped. */
int test_main(int argc, char **argv, const test_case *tests, size_t count);

#define TEST_MAIN(tests)                                                                           \
    int main(int argc, char **argv) {                                                              \
        return test_main(argc, argv, tests, sizeof(tests) / sizeof *(tests));                      \
    }

/* Records a failure unless `holds`, and returns `holds`. Any thread may call it. */
bool test_expect(bool holds, const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
bool test_expect_status(surefft_status got, surefft_status wanted, const char *words,
                        const char *file, int line);

#define EXPECT(condition) test_expect(condition, __FILE__, __LINE__, "%s", #condition)
#define EXPECT_THAT(condition, ...) test_expect(condition, __FILE__, __LINE__, __VA_ARGS__)
#define EXPECT_OK(call) test_expect_status(call, SUREFFT_OK, NULL, __FILE__, __LINE__)
/* The message must contain `words`. */
#define EXPECT_ERROR(call, status, words)                                                          \
    test_expect_status(call, status, words, __FILE__, __LINE__)

/* The bytes that the last error says a plan needs. Records a failure if it names none. */
size_t test_needed_bytes(void);

/* How many expectations have failed so far. */
int test_failures(void);

/* Marks the running test as skipped; it should then return. */
void test_skip(const char *reason);

const char *test_device(void);

/* Whether the device is the emulator, where every new kernel costs a run of the host compiler. */
bool test_is_emulated(void);

/* The problem that a token names, on the test's device. */
surefft_problem test_problem(const char *token_format, ...) __attribute__((format(printf, 1, 2)));

#endif

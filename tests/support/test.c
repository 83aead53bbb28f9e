/* Runs a list of tests, and reports each. */
#include "test.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_int failures;
static const char *skipped_because;

bool test_expect(bool holds, const char *file, int line, const char *format, ...) {
    if (!holds) {
        char text[4096];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        printf("%s:%d: %s\n", file, line, text);
        failures++;
    }
    return holds;
}

bool test_expect_status(surefft_status got, surefft_status wanted, const char *words,
                        const char *file, int line) {
    const char *message = got == SUREFFT_OK ? "" : surefft_last_error();
    return test_expect(got == wanted && (!words || strstr(message, words)), file, line,
                       "got %s \"%s\", wanted %s \"%s\"", surefft_status_name(got), message,
                       surefft_status_name(wanted), words ? words : "");
}

size_t test_needed_bytes(void) {
    const char *needs = strstr(surefft_last_error(), "needs ");
    EXPECT_THAT(needs, "no need is named in \"%s\"", surefft_last_error());
    return needs ? strtoull(needs + strlen("needs "), NULL, 10) : 1;
}

int test_failures(void) {
    return failures;
}

void test_skip(const char *reason) {
    skipped_because = reason;
}

const char *test_device(void) {
    const char *device = getenv("SUREFFT_TEST_DEVICE");
    return device ? device : "cpu";
}

bool test_is_emulated(void) {
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    return surefft_device_get_info(test_device(), &info) == SUREFFT_OK &&
           strstr(info.model, "emulator");
}

surefft_problem test_problem(const char *token_format, ...) {
    char token[SUREFFT_TOKEN_BYTES];
    va_list arguments;
    va_start(arguments, token_format);
    vsnprintf(token, sizeof token, token_format, arguments);
    va_end(arguments);
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    problem.device = test_device();
    EXPECT_OK(surefft_token_parse(token, &problem));
    return problem;
}

static bool is_chosen(const char *name, int argc, char **argv) {
    const char *word = getenv("SUREFFT_TEST_MATCH");
    bool chosen = argc == 1;
    for (int i = 1; i < argc; i++) {
        chosen |= strcmp(argv[i], name) == 0;
    }
    return chosen && (!word || strstr(name, word));
}

static void expect_known(const char *name, const test_case *tests, size_t count) {
    bool known = false;
    for (size_t i = 0; i < count; i++) {
        known |= strcmp(tests[i].name, name) == 0;
    }
    EXPECT_THAT(known, "this program has no test named %s", name);
}

int test_main(int argc, char **argv, const test_case *tests, size_t count) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    if (surefft_device_get_info(test_device(), &info) != SUREFFT_OK) {
        printf("skipped: %s\n", surefft_last_error());
        return 77;
    }
    for (int i = 1; i < argc; i++) {
        expect_known(argv[i], tests, count);
    }
    int passed = 0;
    int skipped = 0;
    for (const test_case *test = tests; test < tests + count; test++) {
        if (!is_chosen(test->name, argc, argv)) {
            continue;
        }
        const int before = failures;
        skipped_because = NULL;
        test->run();
        if (failures > before) {
            printf("FAILED %s\n", test->name);
        } else if (skipped_because) {
            printf("skipped %s: %s\n", test->name, skipped_because);
            skipped++;
        } else {
            printf("ok %s\n", test->name);
            passed++;
        }
    }
    return failures > 0 || passed + skipped == 0 ? 1 : passed > 0 ? 0 : 77;
}

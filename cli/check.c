/* `surefft check`: runs problems on this machine, and compares them with a reference. */
#include "command.h"
#include "options.h"
#include "report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <verify.h>

/* Between them these reach each algorithm, in seconds. */
static const char *const usual_tokens[] = {
    "c2c:f32:4x4096:axes=1",          /* powers of two */
    "c2c:f64:8x329:axes=1",           /* primes in registers */
    "c2c:f32:8x157:axes=1",           /* a prime p with smooth p - 1 */
    "c2c:f32:4x1499:axes=1",          /* a prime that needs Bluestein's chirp */
    "c2c:f32:107x24:axes=0",          /* a strided axis */
    "r2c:f64:8x360:axes=1",           /* an even real line */
    "r2c:f32:8x225:axes=1",           /* an odd real line */
    "r2c:f32:23x21x15:inplace",       /* a volume in padded rows */
    "r2c:f32:12x10:axes=1,0:inplace", /* layouts that must be staged */
    "c2c:f32:131072",                 /* a line too long for one block */
    "c2c:f32:40009",                  /* the same, and prime */
};

static bool check_problem(const char *token, const surefft_problem *problem,
                          verify_options options) {
    const verify_result result = verify_problem(problem, options);
    if (result.passed) {
        printf("ok      %s  error %.2e  bound %.2e\n", token, result.error, result.bound);
    } else {
        printf("FAILED  %s  %s\n", token, result.message);
    }
    fflush(stdout);
    return result.passed;
}

static int check_tokens(const char *const *tokens, int count, const char *device,
                        verify_options options) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    problem.device = device;
    for (int i = 0; i < count; i++) { /* a typing mistake should not wait for the slow part */
        if (!succeeded(surefft_token_parse(tokens[i], &problem))) {
            return EXIT_USAGE;
        }
    }
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    if (!succeeded(surefft_device_get_info(device, &info))) {
        return EXIT_FAILURE;
    }
    printf("%s (%s), seed %" PRIu64 "\n", info.device, info.model, options.seed);
    int failures = 0;
    for (int i = 0; i < count; i++) {
        failures += !succeeded(surefft_token_parse(tokens[i], &problem)) ||
                    !check_problem(tokens[i], &problem, options);
    }
    if (failures > 0) {
        report("%d of %d problems failed", failures, count);
    }
    return failures > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(const command *self, char **words) {
    (void)self;
    const char *device = NULL, *seed = NULL, *misaligned = NULL;
    const option options[] = {
        {"--device", &device, false},
        {"--seed", &seed, false},
        {"--misaligned", &misaligned, true},
        {0},
    };
    verify_options chosen = {.seed = 1};
    int count = 0;
    if (!options_parse(words, options, &count) ||
        !options_read_unsigned("--seed", seed, &chosen.seed)) {
        return EXIT_USAGE;
    }
    chosen.misaligned = misaligned != NULL;
    if (count == 0) {
        return check_tokens(usual_tokens, sizeof usual_tokens / sizeof *usual_tokens, device,
                            chosen);
    }
    return check_tokens((const char *const *)words, count, device, chosen);
}

const command check_command = {
    "check",
    "[TOKEN...] [--device D] [--seed N] [--misaligned]",
    "Verify problems on this machine against a higher-precision reference",
    "Prints each problem's relative L2 error and the bound that it must meet. With no token, it\n"
    "checks a short list that reaches each algorithm.\n\n"
    "  --device D    auto (default: the first GPU, else the CPU), cpu, cuda:N, or a list\n"
    "                of GPUs, which like memory= checks runs on host arrays\n"
    "  --seed N      of the random input; default 1\n"
    "  --misaligned  align the buffers to one float or double, and no more\n\n" TOKEN_HELP,
    run,
};

/* Runs the verifier from a test, and the small tools that choose and spread its problems. */
#ifndef CHECK_H
#define CHECK_H

#include "test.h"
#include "verify.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct {
    char text[SUREFFT_TOKEN_BYTES];
} token;

token token_of(const surefft_problem *problem);

/* On failure, prints the command that replays it. */
bool check_problem(const surefft_problem *problem, verify_options options);
bool check_token(const char *text);

/* The message must contain `words`, unless that is NULL. */
void expect_no_plan(surefft_problem problem, surefft_status status, const char *words);

bool device_is_cpu(void);

/* The whole number in an environment variable, or `otherwise` if it is unset. */
int64_t setting(const char *name, int64_t otherwise);

/* From `least` to `most`, both included. The same on every machine; any state is a good seed. */
int64_t random_between(uint64_t *state, int64_t least, int64_t most);

static inline bool one_in(uint64_t *state, int64_t odds) {
    return random_between(state, 1, odds) == 1;
}

/* Calls `job` with every index below `count`. 0 threads means one for each core of a real GPU's
 * host, where the time goes to compiling; elsewhere ctest already keeps the cores busy. */
void in_parallel(int threads, int64_t count, void (*job)(int64_t index, const void *context),
                 const void *context);

#endif

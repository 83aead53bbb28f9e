/* The general kernel's assembler has arrays of fixed sizes, and names a cell in one byte. */
#include "device/gpu/bytecode.h"
#include "test.h"

enum {
    MOST_BYTES = 70000 /* as docs/reference/compiling.md says */
};

static void count_operation(void *count, const sf_operation *operation) {
    (void)operation;
    ++*(int *)count;
}

static void check_butterfly(sf_butterfly butterfly) {
    int operations = 0;
    sf_term outputs[2 * SF_MAX_RADIX];
    sf_butterfly_visit(butterfly, count_operation, &operations, outputs);
    sf_bytecode bytecode = {.scalar_bytes = 8};
    sf_coded_butterfly coded = {0};
    if (operations <= SF_MOST_OPERATIONS) {
        EXPECT_OK(sf_bytecode_add(&bytecode, butterfly, &coded));
    }
    EXPECT_THAT(operations <= SF_MOST_OPERATIONS && coded.cells <= SF_MOST_CELLS &&
                    bytecode.bytes <= MOST_BYTES,
                "radix %d with %d %s inputs takes %d operations, %d cells and %zu bytes",
                butterfly.radix, butterfly.live, butterfly.real ? "real" : "complex", operations,
                coded.cells, bytecode.bytes);
    sf_bytecode_destroy(&bytecode);
}

static void every_butterfly_fits(void) {
    for (int radix = 1; radix <= SF_MAX_RADIX; radix++) {
        for (int live = 1; live <= radix; live++) {
            check_butterfly((sf_butterfly){radix, live, false});
            check_butterfly((sf_butterfly){radix, live, true});
        }
    }
}

static const test_case tests[] = {{"every_butterfly_fits", every_butterfly_fits}};
TEST_MAIN(tests)

/* Tests of the emulator: threads and blocks that wait for one another properly always get the right
 * values, and those that do not are found out. */
#include "job.h"
#include "module.h"
#include "process.h"

#include <stdio.h>
#include <string.h>

enum {
    SEEDS = 64,
    BLOCKS = 24,
    THREADS = 80, /* the last warp is not full */
    WORDS = (BLOCKS + 1) * THREADS
};

/* Every kernel must leave in `values` their own indices, from memory that starts as zeros. */
static const char frame[] =
    "extern __shared__ unsigned shared_memory[];\n"
    "extern \"C\" __global__ void waits(unsigned *values) {\n"
    "    const unsigned t = threadIdx.x, threads = blockDim.x, mirror = threads - 1 - t;\n"
    "    unsigned *counters = values + gridDim.x * threads;\n"
    "    %s %s %s %s\n"
    "}";

/* A chain: each tile is made from the mirror image of the one LAG before it. */
#define BY_TICKET                                                                                  \
    "if (t == 0) shared_memory[0] = atomicAdd(&counters[gridDim.x], 1);"                           \
    "__syncthreads(); const unsigned tile = shared_memory[0], LAG = 3;"
#define BY_INDEX "const unsigned tile = blockIdx.x, LAG = 3;"
#define WAIT                                                                                       \
    "while (t == 0 && tile >= LAG && atomicAdd(&counters[tile - LAG], 0) == 0) __nanosleep(20);"   \
    "__syncthreads();"
#define WORK                                                                                       \
    "values[tile * threads + t] = tile < LAG ? tile * threads + t :"                               \
    "    __ldcg(&values[(tile - LAG) * threads + mirror]) + LAG * threads + t - mirror;"           \
    "__threadfence();"
#define ANNOUNCE "if (t == 0) atomicExch(&counters[tile], 1);"
#define BARRIER "__syncthreads();"

#define STORE(value) "values[blockIdx.x * threads + t] = blockIdx.x * threads + " value ";"

static int count_wrong_runs(const char *a, const char *b, const char *c, const char *d) {
    use_primary_context();
    char source[2048];
    snprintf(source, sizeof source, frame, a, b, c, d);
    void *module = load_module(source);
    surefft_buffer buffer = device_buffer(WORDS * sizeof(unsigned));
    int wrong = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        emulator()->seed(seed);
        CUDA(cuMemsetD32Async, buffer.data, 0, WORDS, NULL);
        CUDA(cuLaunchKernel, function_of(module, "waits"), BLOCKS, 1, 1, THREADS, 1, 1,
             THREADS * sizeof(unsigned), NULL, &(void *){&buffer.data}, NULL);
        unsigned values[BLOCKS * THREADS];
        CUDA(cuMemcpyAsync, values, buffer.data, sizeof values, NULL);
        unsigned right = 0;
        while (right < BLOCKS * THREADS && values[right] == right) {
            right++;
        }
        wrong += right < BLOCKS * THREADS;
    }
    CUDA(cuMemFree, buffer.data);
    CUDA(cuModuleUnload, module);
    return wrong;
}

static void tickets_work_in_every_order(void) {
    EXPECT(count_wrong_runs(BY_TICKET, WAIT, WORK, BARRIER ANNOUNCE) == 0);
}

static void a_missing_wait_gives_wrong_values(void) {
    const int wrong = count_wrong_runs(BY_TICKET, "", WORK, BARRIER ANNOUNCE);
    /* With one resident block, tickets alone keep the order. */
    EXPECT_THAT(wrong >= SEEDS / 2 && wrong < SEEDS, "%d wrong", wrong);
}

static void an_early_announcement_gives_wrong_values(void) {
    const int wrong = count_wrong_runs(BY_TICKET, WAIT, WORK, ANNOUNCE);
    EXPECT_THAT(wrong >= SEEDS / 4, "%d wrong", wrong);
}

static void waiting_by_block_index_is_a_deadlock(void) {
    if (is_child()) {
        count_wrong_runs(BY_INDEX, WAIT, WORK, BARRIER ANNOUNCE);
        return;
    }
    const child_result child = run_in_child(__func__, (const char *[]){NULL});
    EXPECT_THAT(child.status != 0 && strstr(child.output, "deadlock:"), "%s", child.output);
}

static void a_warp_barrier_orders_one_warp_only(void) {
    const char *share = "shared_memory[t] = t;";
    const char *from_block = STORE("threads - 1 - shared_memory[mirror]");
    const char *from_warp = STORE("(shared_memory[t ^ 15] ^ 15)");
    EXPECT(count_wrong_runs(share, BARRIER, from_block, "") == 0);
    EXPECT(count_wrong_runs(share, "__syncwarp();", from_block, "") == SEEDS);
    EXPECT(count_wrong_runs(share, "__syncwarp();", from_warp, "") == 0);
    EXPECT(count_wrong_runs(share, "__syncwarp(0xffu << (t & 24));", from_warp, "") == SEEDS);
}

static void shuffles_reach_the_lanes_that_they_name(void) {
    const char *right = "const unsigned half = 0xffffu << (t & 16);"
                        "bool ok = __shfl_sync(~0u, t, 5) == t / 32 * 32 + 5;"
                        "ok &= __shfl_sync(half, t + 0.5, 11, 8) == t / 8 * 8 + 3.5;"
                        "ok &= __shfl_xor_sync(~0u, float(t), 9) == (t ^ 9);"
                        "ok &= __shfl_xor_sync(~0u, t, 8, 8) == (t & ~8u);"
                        "ok &= __shfl_down_sync(~0u, t, 3, 16) == (t % 16 < 13 ? t + 3 : t);"
                        "ok &= __shfl_up_sync(~0u, t, 3, 16) == (t % 16 >= 3 ? t - 3 : t);"
                        "ok &= isnan(__shfl_xor_sync(half, 1.0f, 16));";
    EXPECT(count_wrong_runs(right, STORE("t + !ok"), "", "") == 0);
}

static const test_case tests[] = {
    {"tickets_work_in_every_order", tickets_work_in_every_order},
    {"a_missing_wait_gives_wrong_values", a_missing_wait_gives_wrong_values},
    {"an_early_announcement_gives_wrong_values", an_early_announcement_gives_wrong_values},
    {"waiting_by_block_index_is_a_deadlock", waiting_by_block_index_is_a_deadlock},
    {"a_warp_barrier_orders_one_warp_only", a_warp_barrier_orders_one_warp_only},
    {"shuffles_reach_the_lanes_that_they_name", shuffles_reach_the_lanes_that_they_name},
};

TEST_MAIN(tests)

/* The kernel as a function of the host. tests/index has the header on a GPU. */
#include "frame.h"

#define __global__

static struct { unsigned x; } blockIdx, blockDim, threadIdx;

static int visited;
#define surefft_pair_from_index(...) (surefft_pair_from_index(__VA_ARGS__) || !++visited)
#include "pair-index/in-c-and-cuda.c"

int main(void) {
    blockDim.x = 32;
    for (blockIdx.x = 0; blockIdx.x < 2; blockIdx.x++) {
        for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++) {
            visit_pairs(10);
        }
    }
    assert(visited == 45);
}

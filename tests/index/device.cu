// The pair index in device code, built with fast math: every pair of 4999 items, and the
// ends of rows up to the limit.
#include "rows.h"

#include <cstdio>

__device__ unsigned long long exact;

__global__ void check_pairs(surefft_pair_order order, surefft_index n) {
    const surefft_index i = blockIdx.x;
    const surefft_index start = (surefft_index)row_start(order, n, i);
    const surefft_index length = (surefft_index)row_start(order, n, i + 1) - start;
    const surefft_index first = order <= SUREFFT_UPPER_DIAG ? n - length : 0;
    for (surefft_index column = threadIdx.x; column < length; column += blockDim.x) {
        atomicAdd(&exact, maps_both_ways(order, n, start + column, i, first + column));
    }
}

__global__ void check_rows(surefft_pair_order order, surefft_index n, surefft_index step) {
    const surefft_index i = (blockIdx.x * blockDim.x + threadIdx.x) * step;
    atomicAdd(&exact, row_is_exact(order, n, i) && row_is_exact(order, n, n - 1 - i));
}

int main() {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
        std::puts("skipped: there is no GPU");
        return 77;
    }
    const unsigned items = 4999;
    const unsigned rows = 1 << 22;
    unsigned long long checked = 0;
    for (int o = 0; o < 4; o++) {
        const surefft_pair_order order = static_cast<surefft_pair_order>(o);
        check_pairs<<<items, 256>>>(order, items);
        check_rows<<<rows / 256, 256>>>(order, most_items(order), 1);
        check_rows<<<rows / 256, 256>>>(order, most_items(order), most_items(order) / rows);
        checked += (unsigned long long)row_start(order, items, items) + 2 * rows;
    }
    unsigned long long found = 0;
    const cudaError_t error = cudaMemcpyFromSymbol(&found, exact, sizeof found);
    std::printf("%llu of %llu are exact (%s)\n", found, checked, cudaGetErrorString(error));
    return found != checked;
}

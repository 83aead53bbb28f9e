/* Allocates until the device is as full as a test wants it. */
#include "ballast.h"

#include "cuda_calls.h"

/* A real driver hands memory out in pages of this size. */
#define PAGE_BYTES ((size_t)2 << 20)

size_t free_device_bytes(void) {
    size_t available = 0;
    size_t total = 0;
    CUDA(cuMemGetInfo, &available, &total);
    return available;
}

ballast ballast_create(size_t bytes) {
    ballast filling = {0};
    const int most = sizeof filling.pieces / sizeof *filling.pieces;
    for (size_t available; filling.count < most && (available = free_device_bytes()) > bytes;) {
        /* Half at a time, since the driver takes some of what is free for its own page tables. */
        size_t pages = ((available - bytes) / PAGE_BYTES + 1) / 2;
        pages = pages > 0 ? pages : 1;
        if (!CUDA(cuMemAlloc, &filling.pieces[filling.count], pages * PAGE_BYTES)) {
            break;
        }
        filling.count++;
    }
    EXPECT(free_device_bytes() <= bytes);
    return filling;
}

void ballast_destroy(ballast *filling) {
    while (filling->count > 0) {
        CUDA(cuMemFree, filling->pieces[--filling->count]);
    }
}

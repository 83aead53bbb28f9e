/* A strided axis touches another small page with every point, so large arrays ask for huge ones. */
#include "base/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

void *sf_pages_allocate(size_t bytes, size_t alignment) {
    if (bytes < HUGE_PAGE_BYTES / 2) {
        return aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
    }
    const size_t rounded = ((bytes - 1) / HUGE_PAGE_BYTES + 1) * HUGE_PAGE_BYTES;
    void *memory = aligned_alloc(HUGE_PAGE_BYTES, rounded);
#ifdef MADV_HUGEPAGE
    if (memory) {
        /* Only advice: a refusal costs speed and nothing else. */
        (void)madvise(memory, rounded, MADV_HUGEPAGE);
    }
#endif
    return memory;
}

/* A strided axis touches another small page with every point, so large arrays ask for huge ones. */
#include "base/pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

void *sf_pages_allocate(size_t bytes, size_t alignment) {
    /* Whole pages only, so that no more memory is taken than was asked for. */
    const size_t huge_bytes = bytes / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    void *memory;
    if (posix_memalign(&memory, huge_bytes ? HUGE_PAGE_BYTES : alignment, bytes ? bytes : 1) != 0) {
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    if (huge_bytes > 0) {
        /* Only advice: a refusal costs speed and nothing else. */
        (void)madvise(memory, huge_bytes, MADV_HUGEPAGE);
    }
#endif
    return memory;
}

size_t sf_host_memory_bytes(void) {
    struct sysinfo machine;
    return sysinfo(&machine) == 0 ? (machine.totalram + machine.totalswap) * machine.mem_unit
                                  : SIZE_MAX / 2;
}

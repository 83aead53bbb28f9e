// Maps, protects and poisons guarded memory.
#include "guarded.hpp"

#include "state.hpp"

#include <algorithm>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace {

// Wide enough that an index which is wrong by whole rows still lands in it.
constexpr size_t GUARD_BYTES = 1 << 20;

// Poison goes only this far, so that a test can fill a device that is larger than the host.
constexpr size_t MOST_POISONED_BYTES = 64 << 20;

size_t round_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

bool is_poison(const char *begin, const char *end) {
    return begin == end || (static_cast<unsigned char>(*begin) == Guarded::POISON &&
                            memcmp(begin, begin + 1, size_t(end - begin - 1)) == 0);
}

} // namespace

Guarded::Guarded(size_t size, size_t alignment)
    : bytes(size), page_bytes(round_up(size, size_t(sysconf(_SC_PAGESIZE)))) {
    void *mapping = mmap(nullptr, page_bytes + 2 * GUARD_BYTES, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(mapping != MAP_FAILED, OUT_OF_MEMORY);
    pages = static_cast<char *>(mapping) + GUARD_BYTES;
    data = pages + page_bytes - round_up(bytes, alignment);
    set_accessible(true);
}

Guarded::~Guarded() {
    munmap(pages - GUARD_BYTES, page_bytes + 2 * GUARD_BYTES);
}

void Guarded::poison() {
    memset(pages, POISON, std::min(page_bytes, MOST_POISONED_BYTES));
    memset(data + bytes, POISON, size_t(pages + page_bytes - (data + bytes)));
}

void Guarded::set_accessible(bool wanted) {
    if (wanted != accessible &&
        mprotect(pages, page_bytes, wanted ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) {
        fatal("the host cannot map %zu bytes", bytes);
    }
    accessible = wanted;
}

bool Guarded::margins_are_intact() const {
    return !accessible || (is_poison(pages, data) && is_poison(data + bytes, pages + page_bytes));
}

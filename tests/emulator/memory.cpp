// Device memory: guarded, poisoned, and out of reach of the host and of other devices. Pinned
// and managed memory, which all can reach, is guarded and poisoned too.
#include "guarded.hpp"
#include "state.hpp"

#include <algorithm>
#include <map>
#include <sys/mman.h>

namespace {

struct Allocation {
    Allocation(size_t bytes, Context &owner) : memory(bytes, 256), context(owner.owner()) {
    }
    Guarded memory;
    Context &context;
    bool managed = false; // it is kept with the pinned memory, but the driver calls it a device's
};

using Allocations = std::map<const void *, std::unique_ptr<Allocation>>;
Allocations &allocations = *new Allocations;
Allocations &pinned = *new Allocations;
unsigned exposed;

const Allocation *find(const Allocations &among, const void *pointer) {
    auto next = among.upper_bound(pointer);
    if (next == among.begin()) {
        return nullptr;
    }
    const Allocation &before = *(--next)->second;
    return pointer < before.memory.data + before.memory.bytes ? &before : nullptr;
}

const Allocation *find(const Allocations &among, const void *begin, size_t bytes) {
    const Allocation *found = find(among, begin);
    if (found) {
        const char *end = found->memory.data + found->memory.bytes;
        require(bytes <= size_t(end - static_cast<const char *>(begin)), INVALID_VALUE);
    }
    return found;
}

size_t free_bytes(int device) {
    size_t bytes = machine.memory_bytes;
    for (const auto &[address, allocation] : allocations) {
        bytes -= allocation->context.device == device ? allocation->memory.bytes : 0;
    }
    return bytes;
}

Allocations::iterator release(Allocations::iterator entry) {
    counters.allocations--;
    counters.allocated_bytes -= int64_t(entry->second->memory.bytes);
    return allocations.erase(entry);
}

char *allocate_for_all(size_t bytes, bool managed) {
    refuse_in_strict_capture();
    auto allocation = std::make_unique<Allocation>(bytes, current_context());
    allocation->managed = managed;
    allocation->memory.poison();
    char *data = allocation->memory.data;
    pinned[data] = std::move(allocation);
    counters.allocations++;
    return data;
}

template <class Value>
void put(void *place, Value value) {
    *static_cast<Value *>(place) = value;
}

bool is_reachable(const Allocation *found, bool on_host) {
    Context *asker = current_context_if_any();
    const int device = found->context.device;
    return on_host || !asker || asker->device == device || asker->owner().peers >> device & 1;
}

// Ranges of addresses that the program has reserved, or mapped, by their starts.
using Ranges = std::map<char *, size_t, std::less<>>;
Ranges &reserved = *new Ranges;
Ranges &mapped = *new Ranges;

const Ranges::value_type *find(const Ranges &among, const void *pointer) {
    auto next = among.upper_bound(static_cast<const char *>(pointer));
    return next != among.begin() && pointer < (--next)->first + next->second ? &*next : nullptr;
}

// Mapped memory belongs to the first GPU, and to no context.
void describe_reserved(const void *pointer, int attribute, void *value) {
    const auto &[start, bytes] = *find(reserved, pointer);
    const bool backed = find(mapped, pointer);
    switch (attribute) {
    case 2: // MEMORY_TYPE
        return put(value, backed ? 2u : 0u);
    case 3: // DEVICE_POINTER
        return put(value, backed ? pointer : nullptr);
    case 8: // IS_MANAGED
    case 9: // DEVICE_ORDINAL
        return put(value, 0);
    case 11: // RANGE_START_ADDR
        return put(value, start);
    case 12: // RANGE_SIZE
        return put(value, bytes);
    default:
        return put(value, nullptr);
    }
}

// Memory that the driver knows nothing of is no error here: it gets null values.
void describe(const void *pointer, int attribute, void *value) {
    const Allocation *on_host = find(pinned, pointer);
    const Allocation *found = on_host ? on_host : find(allocations, pointer);
    switch (attribute) {
    case 1: // CONTEXT
        return put(value, found ? &found->context : nullptr);
    case 2: // MEMORY_TYPE
        return put(value, on_host && !on_host->managed ? 1u : found ? 2u : 0u);
    case 3: // DEVICE_POINTER
        return put(value, found && is_reachable(found, on_host) ? pointer : nullptr);
    case 8: // IS_MANAGED
        return put(value, unsigned(found && found->managed));
    case 9: // DEVICE_ORDINAL
        return put(value, found ? found->context.device : -2);
    case 11: // RANGE_START_ADDR
        return put(value, found ? found->memory.data : nullptr);
    case 12: // RANGE_SIZE
        return put(value, found ? found->memory.bytes : 0);
    case 16: // ACCESS_FLAGS
        return put(value, found && is_reachable(found, on_host) ? 3u : 0u);
    case 17: // MEMPOOL_HANDLE
        return put(value, nullptr);
    default:
        fatal("pointer attribute %d is not emulated", attribute);
    }
}

} // namespace

void expose_devices(unsigned mask) {
    if (mask != exposed) {
        for (auto &[address, allocation] : allocations) {
            allocation->memory.set_accessible(mask >> allocation->context.device & 1);
        }
    }
    exposed = mask;
}

const Context *owner_of(const void *begin, size_t bytes) {
    const Allocation *found = find(allocations, begin, bytes);
    return found ? &found->context : nullptr;
}

bool is_pinned(const void *begin, size_t bytes) {
    return find(pinned, begin, bytes);
}

void check_margins() {
    for (const auto &[address, allocation] : allocations) {
        if (!allocation->memory.margins_are_intact()) {
            fatal("a kernel wrote outside the %zu bytes at %p", allocation->memory.bytes, address);
        }
    }
}

void free_memory_of(const Context &context) {
    for (auto entry = allocations.begin(); entry != allocations.end();) {
        entry = &entry->second->context == &context ? release(entry) : std::next(entry);
    }
}

EXPORT int cuMemAlloc_v2(char **result, size_t bytes) {
    return call(__func__, [&] {
        Context &context = current_context();
        refuse_in_strict_capture();
        require(bytes > 0, INVALID_VALUE);
        require(bytes <= free_bytes(context.device), OUT_OF_MEMORY);
        auto allocation = std::make_unique<Allocation>(bytes, context);
        allocation->memory.poison();
        allocation->memory.set_accessible(false);
        *result = allocation->memory.data;
        allocations[*result] = std::move(allocation);
        counters.allocations++;
        counters.allocated_bytes += int64_t(bytes);
        counters.peak_bytes = std::max(counters.peak_bytes, counters.allocated_bytes);
    });
}

EXPORT int cuMemHostAlloc(char **result, size_t bytes, unsigned) {
    return call(__func__, [&] { *result = allocate_for_all(bytes, false); });
}

EXPORT int cuMemAllocManaged(char **result, size_t bytes, unsigned) {
    return call(__func__, [&] { *result = allocate_for_all(bytes, true); });
}

// It waits for nothing, so a copy that is still queued faults.
EXPORT int cuMemFreeHost(char *memory) {
    return releasing_call(__func__, [&] {
        current_context();
        if (pinned.erase(memory) == 0) {
            fatal("%p is freed, but is not pinned memory", static_cast<void *>(memory));
        }
        counters.allocations--;
    });
}

EXPORT int cuMemFree_v2(char *memory) {
    return releasing_call(__func__, [&] {
        current_context();
        refuse_in_strict_capture();
        if (const Allocation *found = find(pinned, memory); found && found->managed) {
            finish_context(found->context);
            counters.allocations -= int64_t(pinned.erase(memory));
            return;
        }
        const auto entry = allocations.find(memory);
        if (entry == allocations.end()) {
            fatal("%p is freed, but is not an allocation", static_cast<void *>(memory));
        }
        finish_context(entry->second->context);
        release(entry);
    });
}

EXPORT int cuMemGetInfo_v2(size_t *available, size_t *total) {
    return call(__func__, [&] {
        *available = free_bytes(current_context().device);
        *total = machine.memory_bytes;
    });
}

EXPORT int cuPointerGetAttributes(unsigned count, const int *attributes, void **values,
                                  const void *pointer) {
    return call(__func__, [&] {
        for (unsigned i = 0; i < count; i++) {
            (find(reserved, pointer) ? describe_reserved : describe)(pointer, attributes[i],
                                                                     values[i]);
        }
    });
}

// Virtual memory is neither guarded nor hidden from the host, and copies take it for the host's.
EXPORT int cuMemAddressReserve(char **result, size_t bytes, size_t, char *wanted,
                               unsigned long long) {
    return call(__func__, [&] {
        void *start = mmap(wanted, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        require(start != MAP_FAILED, OUT_OF_MEMORY);
        reserved[ *result = static_cast<char *>(start)] = bytes;
    });
}

EXPORT int cuMemAddressFree(char *start, size_t bytes) {
    return releasing_call(__func__, [&] {
        require(reserved.erase(start) && munmap(start, bytes) == 0, INVALID_VALUE);
    });
}

EXPORT int cuMemCreate(unsigned long long *handle, size_t, const void *, unsigned long long) {
    return call(__func__, [&] { *handle = 1; });
}

EXPORT int cuMemRelease(unsigned long long) {
    return releasing_call(__func__, [] {});
}

EXPORT int cuMemMap(char *start, size_t bytes, size_t, unsigned long long, unsigned long long) {
    return call(__func__, [&] {
        require(find(reserved, start), INVALID_VALUE);
        mapped[start] = bytes;
    });
}

EXPORT int cuMemSetAccess(char *start, size_t bytes, const void *, size_t) {
    return call(__func__, [&] {
        require(mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0, INVALID_VALUE);
    });
}

EXPORT int cuMemUnmap(char *start, size_t bytes) {
    return releasing_call(__func__, [&] {
        require(mapped.erase(start) && mprotect(start, bytes, PROT_NONE) == 0, INVALID_VALUE);
    });
}

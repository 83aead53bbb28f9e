// The frame around every call: the lock, initialisation, counters and injected failures.
#include "state.hpp"
#include "watched.hpp"

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <pthread.h>

emulator_counters counters;
std::mt19937_64 chance;
Sabotage sabotage;

namespace {

std::mutex lock;
bool initialised, forked;
thread_local bool calling_back;

std::atomic<const emulator_watcher *> current_watcher;

} // namespace

void fatal(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("emulator: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    abort();
}

int run_call(const char *name, bool releases, const std::function<void()> &body) {
    const WatchedCall watched(name);
    if (calling_back) {
        fatal("%s was called from a callback", name);
    }
    if (forked) {
        return NOT_INITIALIZED;
    }
    const std::lock_guard<std::mutex> guard(lock);
    int result = initialised ? watched.injected() : NOT_INITIALIZED;
    try {
        if (initialised && (result == SUCCESS || releases)) {
            body();
        }
    } catch (const Refusal &refusal) {
        result = refusal.result;
    }
    expose_devices(0);
    return result;
}

void call_back(void (*function)(void *), void *argument) {
    calling_back = true;
    function(argument);
    calling_back = false;
}

EXPORT int cuInit(unsigned flags) {
    const WatchedCall watched(__func__);
    if (forked) {
        return NOT_INITIALIZED;
    }
    const std::lock_guard<std::mutex> guard(lock);
    if (const int failure = flags == 0 ? watched.injected() : INVALID_VALUE) {
        return failure;
    }
    if (!initialised) {
        read_machine();
        pthread_atfork(nullptr, nullptr, [] { forked = true; });
        initialised = machine.device_count > 0;
    }
    return initialised ? SUCCESS : NO_DEVICE;
}

EXPORT int cuDriverGetVersion(int *version) {
    return call(__func__, [&] { *version = machine.driver_version; });
}

EXPORT int cuGetErrorString(int result, const char **text) {
    static const struct {
        Result result;
        const char *text;
    } texts[] = {
        {SUCCESS, "no error"},
        {INVALID_VALUE, "invalid argument"},
        {OUT_OF_MEMORY, "out of memory"},
        {NOT_INITIALIZED, "not initialised"},
        {NO_DEVICE, "no device"},
        {INVALID_DEVICE, "invalid device"},
        {INVALID_IMAGE, "invalid kernel image"},
        {INVALID_CONTEXT, "invalid context"},
        {NO_BINARY_FOR_GPU, "no kernel image for the device"},
        {INVALID_HANDLE, "invalid handle"},
        {ILLEGAL_STATE, "illegal state"},
        {NOT_FOUND, "symbol not found"},
        {NOT_READY, "not ready"},
        {CONTEXT_IS_DESTROYED, "context is destroyed"},
        {NOT_SUPPORTED, "not supported"},
        {CAPTURE_UNSUPPORTED, "not permitted during a capture"},
        {CAPTURE_INVALIDATED, "an earlier error ended the capture"},
        {CAPTURE_ISOLATION, "dependency on work outside the capture"},
        {CAPTURE_IMPLICIT, "the legacy stream would depend on a capture"},
        {CAPTURED_EVENT, "the event was last recorded in a capture"},
    };
    *text = nullptr;
    for (const auto &entry : texts) {
        *text = entry.result == result ? entry.text : *text;
    }
    return *text ? SUCCESS : INVALID_VALUE;
}

void emulator_read_counters(emulator_counters *copy) {
    const std::lock_guard<std::mutex> guard(lock);
    *copy = counters;
    counters.peak_bytes = counters.allocated_bytes;
}

void emulator_seed(uint64_t seed) {
    const std::lock_guard<std::mutex> guard(lock);
    chance.seed(seed);
}

void emulator_watch(const emulator_watcher *watcher) {
    current_watcher = watcher;
}

void emulator_sabotage(int nth_barrier, int event_waits) {
    const std::lock_guard<std::mutex> guard(lock);
    sabotage = {nth_barrier, event_waits != 0};
}

const emulator_watcher *emulator_current_watcher(void) {
    return current_watcher;
}

void emulator_note_compile(void) {
    const std::lock_guard<std::mutex> guard(lock);
    counters.compiles++;
}

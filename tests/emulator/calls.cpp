// The frame around every call: the lock, initialisation, counters and injected failures.
#include "state.hpp"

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

int64_t calls_until_failure;
int injected_result;
const char *failed_call;

int injected_failure(const char *name) {
    if (calls_until_failure == 0 || --calls_until_failure > 0) {
        return SUCCESS;
    }
    failed_call = name;
    return injected_result;
}

int run(const char *name, bool releases, const std::function<void()> &body) {
    if (calling_back) {
        fatal("%s was called from a callback", name);
    }
    if (forked) {
        return NOT_INITIALIZED;
    }
    const std::lock_guard<std::mutex> guard(lock);
    int result = initialised ? injected_failure(name) : NOT_INITIALIZED;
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

int call(const char *name, const std::function<void()> &body) {
    return run(name, false, body);
}

int releasing_call(const char *name, const std::function<void()> &body) {
    return run(name, true, body);
}

void call_back(void (*function)(void *), void *argument) {
    calling_back = true;
    function(argument);
    calling_back = false;
}

EXPORT int cuInit(unsigned flags) {
    if (forked) {
        return NOT_INITIALIZED;
    }
    const std::lock_guard<std::mutex> guard(lock);
    if (const int failure = flags == 0 ? injected_failure(__func__) : INVALID_VALUE) {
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
    *version = 13000;
    return emulator_note_call(__func__);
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

void emulator_fail_call(int64_t nth, int driver_result) {
    const std::lock_guard<std::mutex> guard(lock);
    calls_until_failure = nth;
    injected_result = driver_result;
    failed_call = nullptr;
}

const char *emulator_failed_call(void) {
    const std::lock_guard<std::mutex> guard(lock);
    return failed_call;
}

void emulator_sabotage(int nth_barrier, int event_waits) {
    const std::lock_guard<std::mutex> guard(lock);
    sabotage = {nth_barrier, event_waits != 0};
}

int emulator_note_call(const char *name) {
    const std::lock_guard<std::mutex> guard(lock);
    return injected_failure(name);
}

void emulator_note_compile(void) {
    const std::lock_guard<std::mutex> guard(lock);
    counters.compiles++;
}

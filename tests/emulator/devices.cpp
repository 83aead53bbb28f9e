// The emulated GPUs: how many there are, and their limits.
#include "state.hpp"

#include <cstdio>
#include <cstdlib>

Machine machine;

namespace {

constexpr Model models[] = {
    {52, 96, 48, 2048, 32, 32},   {61, 96, 48, 2048, 32, 32},  {75, 64, 64, 1024, 16, 32},
    {80, 164, 163, 2048, 32, 2},  {86, 100, 99, 1536, 16, 64}, {90, 228, 227, 2048, 32, 2},
    {120, 100, 99, 1536, 24, 64},
};

long setting(const char *name, long usual, long most) {
    const char *text = getenv(name);
    char *end = nullptr;
    const long value = text ? strtol(text, &end, 10) : usual;
    if (text && (end == text || *end || value < 0 || value > most)) {
        fatal("%s must be a number from 0 to %ld", name, most);
    }
    return value;
}

void require_device(int device) {
    require(device >= 0 && device < machine.device_count, INVALID_DEVICE);
}

int attribute_value(int attribute) {
    const Model &model = machine.model;
    const struct {
        int attribute, value;
    } known[] = {
        {13, 1980000},                         // CLOCK_RATE
        {16, machine.processors},              // MULTIPROCESSOR_COUNT
        {36, 2619000},                         // MEMORY_CLOCK_RATE
        {37, 5120 * machine.processors / 132}, // GLOBAL_MEMORY_BUS_WIDTH
        {38, machine.l2_bytes},                // L2_CACHE_SIZE
        {39, model.threads},                   // MAX_THREADS_PER_MULTIPROCESSOR
        {75, model.architecture / 10},         // COMPUTE_CAPABILITY_MAJOR
        {76, model.architecture % 10},         // COMPUTE_CAPABILITY_MINOR
        {81, model.shared_kib * 1024},         // MAX_SHARED_MEMORY_PER_MULTIPROCESSOR
        {82, 65536},                           // MAX_REGISTERS_PER_MULTIPROCESSOR
        {87, model.f64_slowdown},              // SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO
        {88, machine.reaches_pageable},        // PAGEABLE_MEMORY_ACCESS
        {97, model.block_shared_kib * 1024},   // MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
        {106, model.blocks},                   // MAX_BLOCKS_PER_MULTIPROCESSOR
        {111, reserved_shared_bytes()},        // RESERVED_SHARED_MEMORY_PER_BLOCK
    };
    for (const auto &entry : known) {
        if (entry.attribute == attribute) {
            return entry.value;
        }
    }
    fatal("device attribute %d is not emulated", attribute);
}

} // namespace

void read_machine() {
    machine.driver_version = int(setting("SUREFFT_EMULATOR_DRIVER", 13000, 99999));
    machine.device_count = int(setting("SUREFFT_EMULATOR_DEVICES", 3, 32));
    machine.memory_bytes = size_t(setting("SUREFFT_EMULATOR_MEMORY_MIB", 81920, 1 << 24)) << 20;
    machine.peer_group = int(setting("SUREFFT_EMULATOR_PEERS", 2, 32));
    machine.reaches_pageable = setting("SUREFFT_EMULATOR_PAGEABLE", 0, 1);
    machine.processors = int(setting("SUREFFT_EMULATOR_PROCESSORS", 132, 1024));
    machine.l2_bytes = int(setting("SUREFFT_EMULATOR_L2_KIB", 51200, 1 << 20)) << 10;
    chance.seed(uint64_t(setting("SUREFFT_EMULATOR_SEED", 1, INT32_MAX)));
    const long architecture = setting("SUREFFT_EMULATOR_ARCHITECTURE", 90, 999);
    for (const Model &model : models) {
        if (model.architecture == architecture) {
            machine.model = model;
            return;
        }
    }
    fatal("sm_%ld is not emulated", architecture);
}

int reserved_shared_bytes() {
    return machine.model.architecture >= 80 ? 1024 : 0;
}

bool are_peers(int device, int other) {
    const int group = machine.peer_group;
    return group > 0 && device != other && device / group == other / group;
}

EXPORT int cuDeviceCanAccessPeer(int *possible, int device, int other) {
    return call(__func__, [&] {
        require_device(device);
        require_device(other);
        *possible = are_peers(device, other);
    });
}

EXPORT int cuDeviceGetCount(int *count) {
    return call(__func__, [&] { *count = machine.device_count; });
}

EXPORT int cuDeviceGetAttribute(int *value, int attribute, int device) {
    return call(__func__, [&] {
        require_device(device);
        *value = attribute_value(attribute);
    });
}

EXPORT int cuDeviceGetName(char *name, int bytes, int device) {
    return call(__func__, [&] {
        require_device(device);
        snprintf(name, size_t(bytes), "surefft emulator of sm_%d", machine.model.architecture);
    });
}

EXPORT int cuDeviceTotalMem_v2(size_t *bytes, int device) {
    return call(__func__, [&] {
        require_device(device);
        *bytes = machine.memory_bytes;
    });
}

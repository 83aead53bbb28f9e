// Comes after a kernel's source, and hands it to the driver. The source must declare shared_memory,
// and define surefft_pass with launch bounds and one parameter.
#pragma once

decltype(emulator_shared_memory) emulator_shared_memory;

template <class Parameter>
Parameter emulator_parameter_of(void (*kernel)(Parameter));

using EmulatorParameter = decltype(emulator_parameter_of(surefft_pass));

static void emulator_use_shared_memory(void *memory) {
    emulator_shared_memory = static_cast<decltype(emulator_shared_memory)>(memory);
}

static void emulator_run(const void *parameter) {
    surefft_pass(*static_cast<const EmulatorParameter *>(parameter));
}

extern "C" __attribute__((visibility("default"))) const EmulatorKernel emulator_kernel = {
    &emulator_running, emulator_use_shared_memory, emulator_read_bounds, emulator_run,
    sizeof(EmulatorParameter)};

// Modules and launches. A module is a shared object with one kernel, and is its own function
// handle.
#include "grid.hpp"
#include "state.hpp"
#include "temporary.hpp"

#include <cstring>
#include <dlfcn.h>

namespace {

struct Module {
    Context *context; // null once unloaded
    void *library;
    const EmulatorKernel *kernel;
    unsigned most_shared_bytes;
};

constexpr unsigned DEFAULT_SHARED_BYTES = 48 << 10;
constexpr int DYNAMIC_SHARED_BYTES_ATTRIBUTE = 8;

Module &living(Module *module) {
    require(module, INVALID_HANDLE);
    if (!module->context) {
        fatal("a kernel is used after its module was unloaded");
    }
    return *module;
}

void *open_object(std::string_view object) {
    try {
        // The loader knows a library by its path, so no path may come twice.
        const TemporaryFolder folder;
        const std::string name = std::to_string(counters.module_loads) + ".so";
        void *library = dlopen(folder.write(name, object).c_str(), RTLD_NOW);
        if (!library) {
            fatal("%s", dlerror());
        }
        return library;
    } catch (const std::system_error &error) {
        fatal("%s", error.what());
    }
}

void unload(Module &module) {
    dlclose(module.library);
    module = {};
    counters.modules--;
    counters.module_unloads++;
}

void check_limits(const Module &module, const Grid &grid) {
    unsigned most_threads = 0;
    unsigned least_blocks = 0;
    module.kernel->read_bounds(&most_threads, &least_blocks);
    require(grid.blocks >= 1 && grid.blocks <= INT32_MAX, INVALID_VALUE);
    require(grid.threads >= 1 && grid.threads <= std::min(most_threads, 1024u), INVALID_VALUE);
    require(grid.shared_bytes <= module.most_shared_bytes, INVALID_VALUE);
    // NVRTC would ignore such bounds, and the kernel would quietly take too many registers.
    if (most_threads * least_blocks > unsigned(machine.model.threads) ||
        least_blocks > unsigned(machine.model.blocks)) {
        fatal("%u blocks of %u threads cannot be resident on sm_%d", least_blocks, most_threads,
              machine.model.architecture);
    }
}

} // namespace

void unload_modules_of(const Context &context) {
    for (Module &module : every<Module>()) {
        if (module.context == &context) {
            unload(module);
        }
    }
}

EXPORT int cuModuleLoadData(Module **result, const char *image) {
    return call(__func__, [&] {
        Context &context = current_context();
        EmulatorBinary header;
        memcpy(&header, image, sizeof header);
        require(header.magic == EmulatorBinary::MAGIC, INVALID_IMAGE);
        require(header.portable ? header.architecture <= machine.model.architecture
                                : header.architecture == machine.model.architecture,
                NO_BINARY_FOR_GPU);
        void *library = open_object({image + sizeof header, header.object_bytes});
        const auto *kernel = static_cast<const EmulatorKernel *>(dlsym(library, "emulator_kernel"));
        *result =
            &every<Module>().emplace_back(Module{&context, library, kernel, DEFAULT_SHARED_BYTES});
        counters.modules++;
        counters.module_loads++;
    });
}

EXPORT int cuModuleUnload(Module *module) {
    return releasing_call(__func__, [&] {
        require(living(module).context == &current_context(), INVALID_CONTEXT);
        unload(*module);
    });
}

EXPORT int cuModuleGetFunction(Module **function, Module *module, const char *name) {
    return call(__func__, [&] {
        require(strcmp(name, "surefft_pass") == 0, NOT_FOUND);
        *function = &living(module);
    });
}

EXPORT int cuFuncSetAttribute(Module *function, int attribute, int value) {
    return call(__func__, [&] {
        constexpr int CARVE_OUT_ATTRIBUTE = 9;
        if (attribute == CARVE_OUT_ATTRIBUTE) {
            require(value >= -1 && value <= 100, INVALID_VALUE);
            return;
        }
        if (attribute != DYNAMIC_SHARED_BYTES_ATTRIBUTE) {
            fatal("function attribute %d is not emulated", attribute);
        }
        require(value >= 0 && value <= machine.model.block_shared_kib * 1024, INVALID_VALUE);
        living(function).most_shared_bytes = unsigned(value);
    });
}

EXPORT int cuLaunchKernel(Module *function, unsigned blocks, unsigned grid_y, unsigned grid_z,
                          unsigned threads, unsigned block_y, unsigned block_z,
                          unsigned shared_bytes, Stream *handle, void **parameters, void **extra) {
    return call(__func__, [&] {
        if (grid_y != 1 || grid_z != 1 || block_y != 1 || block_z != 1 || extra) {
            fatal("only launches of one dimension, with a list of parameters, are emulated");
        }
        Stream &stream = resolve(handle);
        const Module &module = living(function);
        require(module.context == &current_context() && module.context == stream.context,
                INVALID_HANDLE);
        const char *first = static_cast<const char *>(parameters[0]);
        Grid grid{blocks, threads, shared_bytes, {first, first + module.kernel->parameter_bytes}};
        check_limits(module, grid);
        submit(stream, [function, launched = std::move(grid)] {
            expose_devices(1u << living(function).context->device);
            run_grid(*function->kernel, launched);
            check_margins();
        });
        counters.launches++;
    });
}

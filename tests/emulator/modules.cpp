// Loads modules, and finds their kernels.
#include "module.hpp"
#include "temporary.hpp"

#include <cstring>
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <map>

namespace {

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
    // Kernels are linked with nothing, which is quicker, and find libm here.
    dlopen(LIBM_SO, RTLD_LAZY | RTLD_GLOBAL);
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

} // namespace

Function &living(Function *function) {
    require(function, INVALID_HANDLE);
    living(function->module);
    return *function;
}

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
        const std::string_view object(image + sizeof header, header.object_bytes);
        void *library = open_object(object);
        const auto *cluster = static_cast<const unsigned *>(dlsym(library, "emulator_cluster"));
        *result = &every<Module>().emplace_back(
            Module{&context, library, std::hash<std::string_view>()(object),
                   dlsym(library, "emulator_signal") != nullptr, cluster ? *cluster : 1});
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

EXPORT int cuModuleGetFunction(Function **function, Module *module, const char *name) {
    return call(__func__, [&] {
        static auto &found = *new std::map<std::pair<Module *, std::string>, Function>;
        const std::string symbol = std::string("emulator_kernel_") + name;
        const auto *kernel =
            static_cast<const EmulatorKernel *>(dlsym(living(module).library, symbol.c_str()));
        require(kernel, NOT_FOUND);
        *function =
            &found.try_emplace({module, name}, Function{module, kernel, DEFAULT_SHARED_BYTES})
                 .first->second;
    });
}

EXPORT int cuFuncSetAttribute(Function *function, int attribute, int value) {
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

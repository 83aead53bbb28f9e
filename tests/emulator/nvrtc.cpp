// The functions of NVRTC. It knows architectures from sm_50 to sm_100, so that an emulated sm_120
// is a GPU newer than its NVRTC.
#include "nvrtc.hpp"

#include "emulator.h"
#include "kernel_abi.hpp"
#include "watched.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <mutex>

namespace {

// The values of nvrtcResult.
enum Result {
    SUCCESS = 0,
    OUT_OF_MEMORY = 1,
    INVALID_OPTION = 5,
    COMPILATION = 6,
    INTERNAL_ERROR = 11
};

constexpr int DRIVER_OUT_OF_MEMORY = 2;

constexpr int architectures[] = {50, 52, 60, 61, 70, 75, 80, 86, 89, 90, 100};

int failure_of(const WatchedCall &watched) {
    return watched.injected() == DRIVER_OUT_OF_MEMORY ? OUT_OF_MEMORY : INTERNAL_ERROR;
}

template <class Body>
int call(const char *name, Body body) {
    const WatchedCall watched(name);
    if (watched.injected()) {
        return failure_of(watched);
    }
    body();
    return SUCCESS;
}

// Tests of caches and of failures ask for the same kernel many times over.
Compiled compile_once(const Program &program) {
    static std::mutex lock;
    static auto *known = new std::map<std::pair<std::string, size_t>, Compiled>;
    std::pair key(program.source, size_t(0));
    for (const auto &[name, text] : program.headers) {
        key.second = key.second * 31 + std::hash<std::string>()(name + text);
    }
    std::unique_lock<std::mutex> guard(lock);
    if (const auto found = known->find(key); found != known->end()) {
        return found->second;
    }
    guard.unlock();
    Compiled compiled = compile_for_host(program.source, program.headers);
    guard.lock();
    if (!compiled.object.empty()) {
        known->emplace(key, compiled);
    }
    return compiled;
}

bool read_option(const char *option, EmulatorBinary &header) {
    const bool exact = sscanf(option, "--gpu-architecture=sm_%d", &header.architecture) == 1;
    if (exact || sscanf(option, "--gpu-architecture=compute_%d", &header.architecture) == 1) {
        header.portable = !exact;
        return std::count(std::begin(architectures), std::end(architectures), header.architecture);
    }
    return strcmp(option, "--std=c++17") == 0 || strcmp(option, "--no-cache") == 0 ||
           strcmp(option, "--fmad=true") == 0 || strcmp(option, "--fmad=false") == 0 ||
           strcmp(option, "--disable-warnings") == 0 ||
           strcmp(option, "--device-as-default-execution-space") == 0;
}

} // namespace

// Cached kernels are keyed by this version, and other builds of the emulator share the cache.
EXPORT int nvrtcVersion(int *major, int *minor) {
    return call(__func__, [&] {
        *major = 13;
        *minor = int(host_compiler_fingerprint() >> 1);
    });
}

EXPORT int nvrtcGetNumSupportedArchs(int *count) {
    return call(__func__, [&] { *count = int(std::size(architectures)); });
}

EXPORT int nvrtcGetSupportedArchs(int *list) {
    return call(__func__, [&] { memcpy(list, architectures, sizeof architectures); });
}

EXPORT int nvrtcCreateProgram(Program **result, const char *source, const char *, int count,
                              const char *const *texts, const char *const *names) {
    return call(__func__, [&] {
        *result = new Program;
        (*result)->source = source;
        for (int i = 0; i < count; i++) {
            (*result)->headers[names[i]] = texts[i];
        }
    });
}

EXPORT int nvrtcDestroyProgram(Program **program) {
    delete *program;
    return call(__func__, [&] { *program = nullptr; });
}

EXPORT int nvrtcCompileProgram(Program *program, int count, const char *const *options) {
    const WatchedCall watched(__func__);
    if (watched.injected()) {
        return failure_of(watched);
    }
    EmulatorBinary header = {EmulatorBinary::MAGIC, 0, 50, true};
    for (int i = 0; i < count; i++) {
        if (strcmp(options[i], "--dlink-time-opt") == 0) {
            return SUCCESS; // The linker compiles it.
        }
        if (!read_option(options[i], header)) {
            program->log = std::string("the emulator does not know the option ") + options[i];
            return INVALID_OPTION;
        }
    }
    emulator_note_compile();
    const Compiled compiled = compile_once(*program);
    program->log = compiled.log;
    if (compiled.object.empty()) {
        return COMPILATION;
    }
    header.object_bytes = compiled.object.size();
    (header.portable ? program->ptx : program->cubin) =
        std::string(reinterpret_cast<const char *>(&header), sizeof header) + compiled.object;
    return SUCCESS;
}

EXPORT int nvrtcGetProgramLogSize(Program *program, size_t *bytes) {
    return call(__func__, [&] { *bytes = program->log.size() + 1; });
}

EXPORT int nvrtcGetProgramLog(Program *program, char *log) {
    return call(__func__, [&] { memcpy(log, program->log.c_str(), program->log.size() + 1); });
}

EXPORT int nvrtcGetCUBINSize(Program *program, size_t *bytes) {
    return call(__func__, [&] { *bytes = program->cubin.size(); });
}

EXPORT int nvrtcGetCUBIN(Program *program, char *cubin) {
    return call(__func__, [&] { program->cubin.copy(cubin, std::string::npos); });
}

EXPORT int nvrtcGetPTXSize(Program *program, size_t *bytes) {
    return call(__func__, [&] { *bytes = program->ptx.size(); });
}

EXPORT int nvrtcGetPTX(Program *program, char *ptx) {
    return call(__func__, [&] { program->ptx.copy(ptx, std::string::npos); });
}

EXPORT int nvrtcGetLTOIRSize(Program *program, size_t *bytes) {
    return call(__func__, [&] { *bytes = lto_ir_of(*program).size(); });
}

EXPORT int nvrtcGetLTOIR(Program *program, char *code) {
    return call(__func__, [&] { lto_ir_of(*program).copy(code, std::string::npos); });
}

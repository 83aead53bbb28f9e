// What the emulator's NVRTC shares with its nvJitLink.
#pragma once

#include "host_compiler.hpp"

#define EXPORT extern "C" __attribute__((visibility("default")))

struct Program {
    std::string source;
    Files headers;
    std::string log, cubin, ptx;
};

EXPORT int nvrtcCompileProgram(Program *program, int count, const char *const *options);

std::string lto_ir_of(const Program &program);

/* Calls the NVRTC that SUREFFT_NVRTC names. */
#include "module.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

void *load_module(const char *source) {
    void *nvrtc = dlopen(getenv("SUREFFT_NVRTC"), RTLD_LAZY);
    int (*create)(void **, const char *, const char *, int, const void *, const void *);
    int (*compile)(void *, int, const void *);
    int (*get)(void *, char *);
    int (*get_log)(void *, char *);
    int (*destroy)(void **);
    *(void **)&create = dlsym(nvrtc, "nvrtcCreateProgram");
    *(void **)&compile = dlsym(nvrtc, "nvrtcCompileProgram");
    *(void **)&get = dlsym(nvrtc, "nvrtcGetPTX");
    *(void **)&get_log = dlsym(nvrtc, "nvrtcGetProgramLog");
    *(void **)&destroy = dlsym(nvrtc, "nvrtcDestroyProgram");
    static char output[1 << 20];
    void *program = NULL;
    void *module = NULL;
    EXPECT(create(&program, source, "test.cu", 0, NULL, NULL) == 0);
    if (compile(program, 0, NULL) != 0) {
        get_log(program, output);
        puts(output);
        exit(1);
    }
    EXPECT(get(program, output) == 0 && destroy(&program) == 0);
    CUDA(cuModuleLoadData, &module, output);
    return module;
}

void *function_of(void *module, const char *name) {
    void *function = NULL;
    CUDA(cuModuleGetFunction, &function, module, name);
    return function;
}

/* Loads NVRTC, and compiles with it. */
#include "lto_ir.h"

#include "test.h"

#include <dlfcn.h>
#include <stdlib.h>

lto_ir lto_ir_compile(const char *source) {
    const char *chosen = getenv("SUREFFT_NVRTC");
    void *nvrtc = dlopen(chosen && *chosen ? chosen : "libnvrtc.so.13", RTLD_LAZY);
    nvrtc = nvrtc ? nvrtc : dlopen("libnvrtc.so.12", RTLD_LAZY);
    if (!EXPECT_THAT(nvrtc, "%s", dlerror())) {
        exit(1);
    }
    int (*create)(void **, const char *, const char *, int, const void *, const void *);
    int (*compile)(void *, int, const char *const *);
    int (*get_size)(void *, size_t *);
    int (*get)(void *, char *);
    int (*destroy)(void **);
    *(void **)&create = dlsym(nvrtc, "nvrtcCreateProgram");
    *(void **)&compile = dlsym(nvrtc, "nvrtcCompileProgram");
    *(void **)&get_size = dlsym(nvrtc, "nvrtcGetLTOIRSize");
    *(void **)&get = dlsym(nvrtc, "nvrtcGetLTOIR");
    *(void **)&destroy = dlsym(nvrtc, "nvrtcDestroyProgram");
    const char *const options[] = {"--dlink-time-opt", "--relocatable-device-code=true"};
    void *program = NULL;
    lto_ir made = {0};
    if (!EXPECT(create(&program, source, "callback.cu", 0, NULL, NULL) == 0 &&
                compile(program, 2, options) == 0 && get_size(program, &made.bytes) == 0 &&
                (made.data = malloc(made.bytes)) && get(program, made.data) == 0)) {
        exit(1);
    }
    destroy(&program);
    return made;
}

/* NVRTC compiles the header as a user's program would: alone, with no option that helps it. */
#include "test.h"

#include <dlfcn.h>

static const char source[] =
    "#include <surefft_index.h>\n"
    "extern \"C\" __global__ void use(surefft_pair_order order, surefft_index *v) {\n"
    "    v[0] = surefft_pair_count(order, v[1], v + 2) +\n"
    "           surefft_pair_from_index(order, v[1], v[3], v + 4, v + 5) +\n"
    "           surefft_index_from_pair(order, v[1], v[4], v[5], v + 6) +\n"
    "           surefft_items_from_count(order, v[7], v + 8);\n"
    "}\n";

static void compiles_without_a_warning(void) {
    static const char *const names[] = {"libnvrtc.so.13", "libnvrtc.so.12",
                                        "/usr/local/cuda/lib64/libnvrtc.so"};
    void *library = NULL;
    for (size_t i = 0; !library && i < sizeof names / sizeof *names; i++) {
        library = dlopen(names[i], RTLD_LAZY);
    }
    if (!library) {
        test_skip("NVRTC is not installed");
        return;
    }
    int (*create)(void **, const char *, const char *, int, const char **, const char **);
    int (*compile)(void *, int, const char *const *);
    int (*log_size)(void *, size_t *);
    int (*destroy)(void **);
    *(void **)&create = dlsym(library, "nvrtcCreateProgram");
    *(void **)&compile = dlsym(library, "nvrtcCompileProgram");
    *(void **)&log_size = dlsym(library, "nvrtcGetProgramLogSize");
    *(void **)&destroy = dlsym(library, "nvrtcDestroyProgram");
    const char *const options[] = {INCLUDE_OPTION, "--gpu-architecture=sm_75", "--use_fast_math"};
    for (int count = 2; count <= 3; count++) {
        void *program = NULL;
        size_t bytes = 0;
        EXPECT(create(&program, source, "use.cu", 0, NULL, NULL) == 0);
        EXPECT(compile(program, count, options) == 0);
        EXPECT(log_size(program, &bytes) == 0 && bytes <= 1);
        destroy(&program);
    }
}

static const test_case tests[] = {{"compiles_without_a_warning", compiles_without_a_warning}};

TEST_MAIN(tests)

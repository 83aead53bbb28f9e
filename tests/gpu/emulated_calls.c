/* Tests of the emulator: the kernels that it accepts, and its launches, fills, clock and limits. */
#include "job.h"
#include "module.h"
#include "process.h"

typedef struct {
    unsigned *result;
    unsigned words[1022];
} largest_parameter;

static const char two_kernels[] =
    "struct Largest { unsigned *result; unsigned words[1022]; };\n"
    "extern \"C\" __global__ void __launch_bounds__((32 + 32), 6)\n"
    "add(const __grid_constant__ Largest given) {\n"
    "    atomicAdd(given.result, given.words[1021] * gridDim.x);\n"
    "}\n"
    "__device__ __noinline__ float4 twice(const float4 *__restrict__ v) {\n"
    "    return make_float4(2 * __ldg(v).x, 0, 0, 0);\n"
    "}\n"
    "extern \"C\" __global__ void calculate(Largest given) {\n"
    "    const float nine = given.words[1021], nan = __int_as_float(-1);\n"
    "    const float4 v = {nine};\n"
    "    const bool right[] = {sqrtf(nine) == 3, sqrt(double(nine)) == 3, rsqrtf(nine + 7) == "
    ".25,\n"
    "        fabsf(-nine) == 9, fmaf(nine, 2, 1) == 19, min(nan, nine) == 9, max(2, 3LL) == 3,\n"
    "        isnan(nan), __float_as_uint(nine) == 0x41100000, twice(&v).x == 18,\n"
    "        alignof(double2) == 16, __umulhi(1u << 31, 6) == 3};\n"
    "    if (threadIdx.x < sizeof right && !right[threadIdx.x])\n"
    "        atomicMax(given.result, 100 + threadIdx.x);\n"
    "}";

/* Launches 3 blocks of 64 threads. */
static int launch(void *function, void *result, int attribute, void *stream) {
    largest_parameter parameter = {.result = result, .words[1021] = 9};
    const cuda_launch_attribute only = {attribute, {1}};
    const cuda_launch shape = {{3, 1, 1}, {64, 1, 1}, 0, stream, &only, 1};
    return cuda()->cuLaunchKernelEx(&shape, function, &(void *){&parameter}, NULL);
}

static unsigned read_word(const void *address, void *stream) {
    unsigned word = 0;
    CUDA(cuMemcpyAsync, &word, address, sizeof word, stream);
    return word;
}

static void kernels_of_any_name_run_in_a_graph(void) {
    use_primary_context();
    void *module = load_module(two_kernels);
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    char *word = device_buffer(4).data;
    EXPECT(cuda()->cuModuleGetFunction(&(void *){NULL}, module, "twice") != 0);
    EXPECT(cuda()->cuMemsetD32Async(word, 0, 2, stream) != 0);
    EXPECT(cuda()->cuMemsetD32Async(word + 1, 0, 0, stream) != 0);
    CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
    CUDA(cuMemsetD32Async, word, 7, 1, stream);
    EXPECT(launch(function_of(module, "calculate"), word, 0, stream) == 0);
    EXPECT(launch(function_of(module, "add"), word, CUDA_LAUNCH_OVERLAPPING, stream) == 0);
    void *graph = end_capture(stream);
    EXPECT(read_word(word, stream) == ~0u);
    CUDA(cuGraphLaunch, graph, stream);
    const unsigned sum = read_word(word, stream);
    EXPECT_THAT(sum == 7 + 3 * 64 * 9 * 3, "%u", sum);
    EXPECT(launch(function_of(module, "add"), word, CUDA_LAUNCH_OVERLAPPING + 1, stream) != 0);
    CUDA(cuGraphExecDestroy, graph);
    CUDA(cuMemFree, word);
    CUDA(cuStreamDestroy, stream);
    CUDA(cuModuleUnload, module);
}

static float time_module(const char *source, unsigned event_flags) {
    void *module = load_module(source);
    void *word = device_buffer(4).data;
    void *events[2] = {0};
    float milliseconds = -1;
    CUDA(cuEventCreate, &events[0], 0);
    CUDA(cuEventCreate, &events[1], event_flags);
    CUDA(cuEventRecord, events[0], NULL);
    EXPECT(launch(function_of(module, "add"), word, 0, NULL) == 0);
    CUDA(cuEventRecord, events[1], NULL);
    const int early = cuda()->cuEventElapsedTime(&milliseconds, events[0], events[1]);
    EXPECT((early == CUDA_NOT_READY) == (event_flags == 0));
    CUDA(cuEventSynchronize, events[1]);
    const int late = cuda()->cuEventElapsedTime(&milliseconds, events[0], events[1]);
    EXPECT((late == 0) == (event_flags == 0));
    CUDA(cuEventDestroy, events[0]);
    CUDA(cuEventDestroy, events[1]);
    CUDA(cuMemFree, word);
    CUDA(cuModuleUnload, module);
    return milliseconds;
}

static void the_clock_depends_on_the_kernel_alone(void) {
    use_primary_context();
    const char *empty = "extern \"C\" __global__ void add(int *) {}";
    const char *store = "extern \"C\" __global__ void add(int *word) { *word = 0; }";
    const float first = time_module(empty, 0);
    EXPECT(first > 0 && time_module(empty, 0) == first);
    EXPECT(time_module(store, 0) != first || time_module(two_kernels, 0) != first);
    EXPECT(time_module(empty, CUDA_EVENT_WITHOUT_TIMING) < 0);
}

static int occupancy(void *function, int threads, size_t shared_bytes) {
    int blocks = -1;
    CUDA(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function, threads, shared_bytes);
    return blocks;
}

static void a_smaller_gpu_has_its_own_limits(void) {
    if (!is_child()) {
        expect_in_child(__func__, (const char *[]){"SUREFFT_EMULATOR_ARCHITECTURE", "86",
                                                   "SUREFFT_EMULATOR_L2_KIB", "64",
                                                   "SUREFFT_EMULATOR_PROCESSORS", "2", NULL});
        return;
    }
    use_primary_context();
    int value = 0;
    EXPECT(CUDA(cuDeviceGetAttribute, &value, CUDA_DEVICE_L2_BYTES, 0) && value == 64 << 10);
    EXPECT(CUDA(cuDeviceGetAttribute, &value, CUDA_DEVICE_PROCESSORS, 0) && value == 2);
    void *add = function_of(load_module(two_kernels), "add");
    EXPECT(occupancy(add, 64, 0) == 6 && occupancy(add, 20, 0) == 12);
    EXPECT(occupancy(add, 64, 24 << 10) == 4 && occupancy(add, 64, 25 << 10) == 3);
    EXPECT(occupancy(add, 65, 0) == 0 && occupancy(add, 64, 49 << 10) == 0);
    EXPECT(launch(add, NULL, CUDA_LAUNCH_OVERLAPPING, NULL) != 0);
}

static const test_case tests[] = {
    {"kernels_of_any_name_run_in_a_graph", kernels_of_any_name_run_in_a_graph},
    {"the_clock_depends_on_the_kernel_alone", the_clock_depends_on_the_kernel_alone},
    {"a_smaller_gpu_has_its_own_limits", a_smaller_gpu_has_its_own_limits},
};

TEST_MAIN(tests)

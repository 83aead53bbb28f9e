/* A plugin that has the static library in it is closed while the GPU still has its work. */
#include "job.h"
#include "plugin.h"

#include <dlfcn.h>

enum {
    POINTS = 240
};

/* The driver calls the library when the graph is destroyed. */
static void a_graph_outlives_the_plugin(void) {
    use_primary_context();
    void *plugin = dlopen(PLUGIN, RTLD_NOW);
    __typeof__(plugin_transform) *transform = NULL;
    *(void **)&transform = plugin ? dlsym(plugin, "plugin_transform") : NULL;
    if (!transform) {
        EXPECT_THAT(false, "%s", dlerror());
        return;
    }
    float values[POINTS][2] = {{3}};
    const surefft_buffer data = device_buffer(sizeof values);
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    CUDA(cuMemcpyAsync, data.data, values, sizeof values, stream);
    CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
    EXPECT(transform(test_device(), POINTS, data.data, stream) == SUREFFT_OK);
    void *graph = end_capture(stream);
    EXPECT(dlclose(plugin) == 0);
    CUDA(cuGraphLaunch, graph, stream);
    CUDA(cuGraphExecDestroy, graph);
    CUDA(cuMemcpyAsync, values, data.data, sizeof values, stream);
    CUDA(cuCtxSynchronize, );
    EXPECT(values[POINTS - 1][0] == 3);
    CUDA(cuStreamDestroy, stream);
    CUDA(cuMemFree, data.data);
}

static const test_case tests[] = {
    {"a_graph_outlives_the_plugin", a_graph_outlives_the_plugin},
};

TEST_MAIN(tests)

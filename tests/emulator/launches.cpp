// Launches, and how many of a kernel's blocks fit a multiprocessor.
#include "grid.hpp"
#include "module.hpp"

#include <algorithm>
#include <cstring>

struct KernelNode {
    Function *function;
    EmulatorIndex blocks, threads;
    unsigned shared_bytes;
    void **parameters, **extra;
};

namespace {

// CUlaunchAttribute.
struct Attribute {
    int id;
    alignas(8) char value[64];
};

// CUlaunchConfig.
struct Configuration {
    EmulatorIndex blocks, threads;
    unsigned shared_bytes;
    Stream *stream;
    const Attribute *attributes;
    unsigned attribute_count;
};

constexpr int IGNORED_ATTRIBUTE = 0;
constexpr int CLUSTER_ATTRIBUTE = 4;
constexpr int PROGRAMMATIC_SERIALIZATION_ATTRIBUTE = 6;

bool block_fits(const Function &function, unsigned threads, size_t shared_bytes) {
    return threads <= std::min(function.kernel->bounds.most_threads, 1024u) &&
           shared_bytes <= function.most_shared_bytes;
}

void check_limits(const Function &function, const Grid &grid) {
    const auto [most_threads, least_blocks] = function.kernel->bounds;
    require(grid.blocks >= 1 && grid.blocks <= INT32_MAX && grid.threads >= 1, INVALID_VALUE);
    require(block_fits(function, grid.threads, grid.shared_bytes), INVALID_VALUE);
    require(grid.cluster <= (machine.model.architecture >= 90 ? LARGEST_CLUSTER : 1) &&
                grid.blocks % grid.cluster == 0,
            INVALID_VALUE);
    // NVRTC would ignore such bounds, and the kernel would quietly take too many registers.
    if (most_threads * least_blocks > unsigned(machine.model.threads) ||
        least_blocks > unsigned(machine.model.blocks)) {
        fatal("%u blocks of %u threads cannot be resident on sm_%d", least_blocks, most_threads,
              machine.model.architecture);
    }
}

// A launch that may overlap the one before it is also allowed not to.
void apply_attribute(const Attribute &attribute, Grid &grid) {
    if (attribute.id == IGNORED_ATTRIBUTE) {
        return;
    }
    require(machine.model.architecture >= 90, NOT_SUPPORTED);
    if (attribute.id == CLUSTER_ATTRIBUTE) {
        EmulatorIndex size;
        memcpy(&size, attribute.value, sizeof size);
        require(size.x >= 1 && size.y == 1 && size.z == 1, INVALID_VALUE);
        grid.cluster = size.x;
    } else {
        require(attribute.id == PROGRAMMATIC_SERIALIZATION_ATTRIBUTE, INVALID_VALUE);
    }
}

// Made up: it grows with the grid, and differs up to twofold from one module to another. It is
// long, so that measuring needs few launches.
uint64_t nanoseconds_of(const Module &module, const Grid &grid) {
    return (2000 + uint64_t(grid.blocks) * grid.threads) * (1000 + module.hash % 1000) / 4;
}

std::function<void()> prepare(const Configuration &given, Function *function, void **parameters,
                              void **extra) {
    const auto &[blocks, threads, shared_bytes, handle, attributes, attribute_count] = given;
    if (blocks.y != 1 || blocks.z != 1 || threads.y != 1 || threads.z != 1 || extra) {
        fatal("only launches of one dimension, with a list of parameters, are emulated");
    }
    const char *first = static_cast<const char *>(parameters[0]);
    Grid grid{blocks.x,
              threads.x,
              shared_bytes,
              function->module->cluster,
              {first, first + function->kernel->parameter_bytes}};
    for (unsigned i = 0; i < attribute_count; i++) {
        apply_attribute(attributes[i], grid);
    }
    check_limits(*function, grid);
    return [function, launched = std::move(grid)] {
        const Module &module = *living(function).module;
        expose_devices(1u << module.context->device | module.context->peers);
        run_grid(*function->kernel, module.signals, launched);
        check_margins();
        device_clock += nanoseconds_of(module, launched);
    };
}

void check_context(Function *function, const Context &user) {
    const Context *context = living(function).module->context;
    require(context == &user || context == user.whole, INVALID_HANDLE);
}

void launch(const Configuration &given, Function *function, void **parameters, void **extra) {
    Stream &stream = resolve(given.stream);
    check_context(function, current_context());
    check_context(function, *stream.context);
    submit(stream, prepare(given, function, parameters, extra));
    mark_captured_kernel(stream);
    counters.launches++;
}

} // namespace

std::function<void()> work_of(const KernelNode &node) {
    check_context(node.function, current_context());
    return prepare({node.blocks, node.threads, node.shared_bytes, nullptr, nullptr, 0},
                   node.function, node.parameters, node.extra);
}

EXPORT int cuLaunchKernel(Function *function, unsigned blocks, unsigned grid_y, unsigned grid_z,
                          unsigned threads, unsigned block_y, unsigned block_z,
                          unsigned shared_bytes, Stream *stream, void **parameters, void **extra) {
    const Configuration given = {
        {blocks, grid_y, grid_z}, {threads, block_y, block_z}, shared_bytes, stream, nullptr, 0};
    return call(__func__, [&] { launch(given, function, parameters, extra); });
}

EXPORT int cuLaunchKernelEx(const Configuration *given, Function *function, void **parameters,
                            void **extra) {
    return call(__func__, [&] { launch(*given, function, parameters, extra); });
}

// A kernel is taken to use all the registers that its launch bounds allow.
EXPORT int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Function *function, int threads,
                                                       size_t shared_bytes) {
    return call(__func__, [&] {
        const auto warps = [](size_t count) {
            return (count + 31) / 32;
        };
        require(threads >= 1, INVALID_VALUE);
        const Model &model = machine.model;
        const auto [most_threads, least_blocks] = living(function).kernel->bounds;
        const size_t resident_warps =
            std::min(warps(most_threads) * least_blocks, warps(size_t(model.threads)));
        const size_t taken = std::max<size_t>(shared_bytes + size_t(reserved_shared_bytes()), 1);
        const size_t most = std::min({size_t(model.blocks), resident_warps / warps(size_t(threads)),
                                      size_t(model.shared_kib) * 1024 / taken});
        *blocks = block_fits(*function, unsigned(threads), shared_bytes) ? int(most) : 0;
    });
}

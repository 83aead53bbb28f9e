// Stream capture, graphs and user objects. A launch runs the nodes in a random order that their
// dependencies allow.
#include "state.hpp"

#include <algorithm>
#include <map>
#include <thread>

namespace {

enum Mode {
    GLOBAL,
    THREAD_LOCAL,
    RELAXED
};

struct Node {
    std::function<void()> work;
    std::set<size_t> after;
    size_t index;
    bool is_kernel = false;
};

struct UserObject {
    std::vector<std::shared_ptr<void>> references; // the program's own
};

} // namespace

// Also serves as the executable graph, which is a copy.
struct Graph {
    std::deque<Node> nodes;
    Stream *origin = nullptr; // while it is being captured
    std::vector<std::shared_ptr<void>> references;
    unsigned long long capture_id = 0;
    int mode = GLOBAL;
    std::thread::id thread;
    bool counted = false; // among the counters' graphs, which leave out captured ones
    bool invalidated = false;
    bool destroyed = false;
};

namespace {

thread_local int thread_mode = GLOBAL;
std::vector<Stream *> &capturing = *new std::vector<Stream *>;

Graph &living(Graph *graph) {
    require(graph, INVALID_VALUE);
    if (graph->destroyed) {
        fatal("a graph is used after it was destroyed");
    }
    return *graph;
}

void destroy(Graph &graph) {
    counters.graphs -= graph.counted;
    graph = {};
    graph.destroyed = true;
}

void release_streams(Graph &graph) {
    const auto ends = std::partition(capturing.begin(), capturing.end(), [&](const Stream *stream) {
        return stream->capture != &graph;
    });
    std::for_each(ends, capturing.end(), [](Stream *stream) {
        stream->capture = nullptr;
        stream->follows.clear();
    });
    capturing.erase(ends, capturing.end());
    graph.origin = nullptr;
}

// Each node gets a time after those of the nodes that it follows.
std::multimap<uint64_t, const Node *> shuffle_nodes(const Graph &graph) {
    std::multimap<uint64_t, const Node *> order;
    std::vector<uint64_t> times;
    for (const Node &node : graph.nodes) {
        uint64_t ready = 0;
        for (const size_t earlier : node.after) {
            ready = std::max(ready, times[earlier]);
        }
        order.emplace(times.emplace_back(ready + 1 + chance() % 1000), &node);
    }
    return order;
}

void drop_references(UserObject &object, unsigned count) {
    if (count > object.references.size()) {
        fatal("a user object is released more often than it was retained");
    }
    object.references.resize(object.references.size() - count);
}

} // namespace

void capture_work(Stream &stream, std::function<void()> work) {
    Graph &graph = *stream.capture;
    require(!graph.invalidated, CAPTURE_INVALIDATED);
    graph.nodes.push_back({std::move(work), stream.follows, graph.nodes.size()});
    stream.follows.insert(graph.nodes.size() - 1);
}

void mark_captured_kernel(Stream &stream) {
    if (stream.capture) {
        stream.capture->nodes.back().is_kernel = true;
    }
}

void join_capture(Stream &stream, Graph &graph, const std::set<size_t> &nodes) {
    require(graph.origin && (!stream.capture || stream.capture == &graph), CAPTURE_ISOLATION);
    if (!stream.capture) {
        stream.capture = &graph;
        capturing.push_back(&stream);
    }
    stream.follows.insert(nodes.begin(), nodes.end());
}

void break_capture(const Stream &stream, Result result) {
    if (stream.capture) {
        stream.capture->invalidated = true;
        throw Refusal{result};
    }
}

void break_implicit_captures(const Stream &used) {
    for (const Stream *other : capturing) {
        if (used.legacy && other->blocking && other->context == used.context) {
            break_capture(*other, CAPTURE_IMPLICIT);
        }
    }
}

void refuse_in_strict_capture() {
    for (const Stream *stream : capturing) {
        const Graph &graph = *stream->capture;
        const bool forbids = graph.thread == std::this_thread::get_id()
                                 ? graph.mode != RELAXED && thread_mode != RELAXED
                                 : graph.mode == GLOBAL && thread_mode == GLOBAL;
        if (forbids) {
            break_capture(*stream, CAPTURE_UNSUPPORTED);
        }
    }
}

// Leaving the relaxed mode counts as giving something back.
EXPORT int cuThreadExchangeStreamCaptureMode(int *mode) {
    const auto exchange = [&] {
        require(*mode >= GLOBAL && *mode <= RELAXED, INVALID_VALUE);
        std::swap(*mode, thread_mode);
    };
    return *mode == RELAXED ? call(__func__, exchange) : releasing_call(__func__, exchange);
}

EXPORT int cuStreamBeginCapture_v2(Stream *handle, int mode) {
    return call(__func__, [&] {
        Stream &stream = resolve(handle);
        require(!stream.legacy, CAPTURE_UNSUPPORTED);
        require(!stream.capture, ILLEGAL_STATE);
        stream.capture = &every<Graph>().emplace_back();
        stream.capture->capture_id = every<Graph>().size();
        stream.capture->origin = &stream;
        stream.capture->mode = mode;
        stream.capture->thread = std::this_thread::get_id();
        capturing.push_back(&stream);
    });
}

EXPORT int cuStreamEndCapture(Stream *handle, Graph **result) {
    return call(__func__, [&] {
        Stream &stream = resolve(handle);
        require(stream.capture && stream.capture->origin == &stream, ILLEGAL_STATE);
        Graph &graph = *stream.capture;
        // Work that the first stream never waited for is an error.
        graph.invalidated |= stream.follows.size() < graph.nodes.size();
        release_streams(graph);
        *result = graph.invalidated ? nullptr : &graph;
        if (graph.invalidated) {
            destroy(graph);
            throw Refusal{CAPTURE_INVALIDATED};
        }
    });
}

EXPORT int cuStreamGetCaptureInfo_v2(Stream *handle, int *status, unsigned long long *id,
                                     Graph **graph, void *dependencies, size_t *count) {
    return call(__func__, [&] {
        const Stream &stream = resolve(handle);
        require(!dependencies && !count, NOT_SUPPORTED);
        for (const Stream *other : capturing) {
            require(!stream.legacy || !other->blocking || other->context != stream.context,
                    CAPTURE_IMPLICIT);
        }
        *status = !stream.capture ? 0 : stream.capture->invalidated ? 2 : 1;
        if (*status == 1 && id) {
            *id = stream.capture->capture_id;
        }
        if (*status == 1 && graph) {
            *graph = stream.capture;
        }
    });
}

EXPORT int cuGraphInstantiateWithFlags(Graph **result, Graph *graph, unsigned long long) {
    return call(__func__, [&] {
        *result = &every<Graph>().emplace_back(living(graph));
        counters.graphs += graph->counted;
    });
}

EXPORT int cuGraphCreate(Graph **result, unsigned flags) {
    return call(__func__, [&] {
        require(flags == 0, INVALID_VALUE);
        *result = &every<Graph>().emplace_back();
        (*result)->counted = true;
        counters.graphs++;
    });
}

EXPORT int cuGraphAddKernelNode_v2(void **result, Graph *graph, void *const *after, size_t count,
                                   const KernelNode *given) {
    return call(__func__, [&] {
        Node node = {work_of(*given), {}, living(graph).nodes.size(), true};
        for (size_t i = 0; i < count; i++) {
            require(after[i], INVALID_VALUE);
            node.after.insert(static_cast<const Node *>(after[i])->index);
        }
        *result = &graph->nodes.emplace_back(std::move(node));
    });
}

EXPORT int cuGraphGetNodes(Graph *graph, const void **nodes, size_t *count) {
    return call(__func__, [&] {
        const std::deque<Node> &all = living(graph).nodes;
        *count = nodes ? std::min(*count, all.size()) : all.size();
        for (size_t i = 0; nodes && i < *count; i++) {
            nodes[i] = &all[i];
        }
    });
}

// The parameters cannot be read or edited. They only point to their node, to be copied from it.
EXPORT int cuGraphKernelNodeGetParams_v2(const void *node, const void **parameters) {
    return call(__func__, [&] {
        require(static_cast<const Node *>(node)->is_kernel, INVALID_VALUE);
        *parameters = node;
    });
}

EXPORT int cuGraphExecKernelNodeSetParams_v2(Graph *graph, const void *node,
                                             const void *const *parameters) {
    return call(__func__, [&] {
        Node &updated = living(graph).nodes.at(static_cast<const Node *>(node)->index);
        require(updated.is_kernel, INVALID_VALUE);
        updated.work = static_cast<const Node *>(*parameters)->work;
    });
}

// A launch holds the graph's user objects until it is over.
EXPORT int cuGraphLaunch(Graph *graph, Stream *handle) {
    return call(__func__, [&] {
        Stream &stream = resolve(handle);
        for (const auto &timed : shuffle_nodes(living(graph))) {
            submit(stream, timed.second->work);
        }
        submit(stream, [held = graph->references] {});
        counters.graph_launches++;
    });
}

EXPORT int cuGraphDestroy(Graph *graph) {
    return releasing_call(__func__, [&] { destroy(living(graph)); });
}

EXPORT int cuGraphExecDestroy(Graph *graph) {
    return releasing_call(__func__, [&] { destroy(living(graph)); });
}

EXPORT int cuUserObjectCreate(UserObject **result, void *subject, void (*destructor)(void *),
                              unsigned count, unsigned flags) {
    return call(__func__, [&] {
        require(destructor && count > 0 && flags == 1, INVALID_VALUE);
        const std::shared_ptr<void> reference(subject, [destructor](void *ended) {
            call_back(destructor, ended);
            counters.user_objects--;
        });
        *result = &every<UserObject>().emplace_back();
        (*result)->references.assign(count, reference);
        counters.user_objects++;
    });
}

EXPORT int cuUserObjectRelease(UserObject *object, unsigned count) {
    return releasing_call(__func__, [&] { drop_references(*object, count); });
}

EXPORT int cuGraphRetainUserObject(Graph *graph, UserObject *object, unsigned count,
                                   unsigned flags) {
    return call(__func__, [&] {
        require(count > 0 && flags <= 1 && !object->references.empty(), INVALID_VALUE);
        living(graph).references.push_back(object->references.front());
        drop_references(*object, flags == 1 ? count : 0);
    });
}

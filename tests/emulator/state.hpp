// What the parts of the emulated driver share: its objects, and the frame around every call. One
// lock covers all of it, and is held while kernels run.
#pragma once

#include "emulator.h"

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <random>
#include <set>
#include <vector>

#define EXPORT extern "C" __attribute__((visibility("default")))

// The values of CUresult.
enum Result {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_IMAGE = 200,
    INVALID_CONTEXT = 201,
    NO_BINARY_FOR_GPU = 209,
    INVALID_HANDLE = 400,
    ILLEGAL_STATE = 401,
    NOT_FOUND = 500,
    NOT_READY = 600,
    PEER_ACCESS_UNSUPPORTED = 217,
    PEER_ACCESS_ALREADY_ENABLED = 704,
    CONTEXT_IS_DESTROYED = 709,
    NOT_SUPPORTED = 801,
    CAPTURE_UNSUPPORTED = 900,
    CAPTURE_INVALIDATED = 901,
    CAPTURE_ISOLATION = 905,
    CAPTURE_IMPLICIT = 906,
    CAPTURED_EVENT = 907
};

// Thrown to end a call with an error.
struct Refusal {
    Result result;
};

inline void require(bool holds, Result otherwise) {
    if (!holds) {
        throw Refusal{otherwise};
    }
}

[[noreturn]] void fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Objects are marked dead but never deleted, so that a stale handle is always recognised. Nor are
// they destroyed at exit, when a program may still call the driver.
template <class Object>
std::deque<Object> &every() {
    static auto *objects = new std::deque<Object>;
    return *objects;
}

// ---- calls.cpp ----

extern emulator_counters counters;
extern std::mt19937_64 chance;

struct Sabotage {
    int nth_barrier;
    bool event_waits;
};

extern Sabotage sabotage;

int run_call(const char *name, bool releases, const std::function<void()> &body);

// Runs the body of a driver function under the lock, unless the call is made to fail. A reference
// to the body is never copied to the heap, where the watcher would take it for the program's.
template <class Body>
int call(const char *name, const Body &body) {
    return run_call(name, false, std::cref(body));
}

// Likewise for a function that gives something back: the body runs even so.
template <class Body>
int releasing_call(const char *name, const Body &body) {
    return run_call(name, true, std::cref(body));
}

// Runs a function of the program, from which calling the driver is fatal.
void call_back(void (*function)(void *), void *argument);

// ---- devices.cpp ----

struct Model {
    int architecture, shared_kib, block_shared_kib, threads, blocks, f64_slowdown;
};

struct Machine {
    int driver_version;
    int device_count;
    int peer_group; // so many neighbours can reach one another
    bool reaches_pageable;
    int processors, l2_bytes;
    size_t memory_bytes;
    Model model;
};

extern Machine machine;

void read_machine();
int reserved_shared_bytes(); // for each block
bool are_peers(int device, int other);

// ---- contexts.cpp ----

struct Context {
    int device;
    bool primary;
    unsigned long long id;    // 0 while it is destroyed or reset
    unsigned peers = 0;       // the devices that it has been allowed to reach
    Context *whole = nullptr; // of a green context: the primary one, which owns its memory

    Context &owner() {
        return whole ? *whole : *this;
    }
};

Context &current_context();
Context *current_context_if_any();

// ---- memory.cpp ----

// Device memory is mapped only while an operation that may reach it runs. Bit d is device d.
void expose_devices(unsigned mask);

// The context of a range of device memory, else null. For either function, a range that runs past
// the end of its allocation is refused.
const Context *owner_of(const void *begin, size_t bytes);
bool is_pinned(const void *begin, size_t bytes);

void check_margins();
void free_memory_of(const Context &context);

// ---- streams.cpp ----

struct Operation {
    std::function<void()> work;
    std::vector<std::shared_ptr<Operation>> after;
    bool done = false;
    uint64_t done_at = 0;
};

using Handle = std::shared_ptr<Operation>;

// In nanoseconds. There is one for all devices, and only kernels advance it.
extern uint64_t device_clock;

struct Graph;

struct Stream {
    Context *context = nullptr;
    bool blocking = true; // ordered with the legacy default stream
    bool legacy = false;
    bool created = false; // by the program: not a default stream
    bool destroyed = false;
    std::deque<std::shared_ptr<Operation>> queue;
    Graph *capture = nullptr;
    std::set<size_t> follows; // the nodes of that graph which its next one must come after
};

// The stream that a handle names, which may be one of the current context's default streams.
Stream &resolve(Stream *handle);

// Queues the work, which may be null, even if the stream is capturing.
Handle enqueue(Stream &stream, std::function<void()> work, const Handle &awaited = nullptr);

// Queues the work, or adds it to the graph that the stream is capturing.
void submit(Stream &stream, std::function<void()> work);

void finish(const Handle &operation);
void finish_stream(Stream &stream);
void finish_context(const Context &context);
void destroy_streams_of(const Context &context);

// ---- events.cpp ----

void destroy_events_of(const Context &context);

// ---- graphs.cpp ----

void capture_work(Stream &stream, std::function<void()> work);

// Brings the stream into a capture, after those of its nodes.
void join_capture(Stream &stream, Graph &graph, const std::set<size_t> &nodes);

// Invalidates the stream's capture, if there is one, and then refuses the call.
void break_capture(const Stream &stream, Result result);

// For a call that a capture forbids unless the thread's mode is relaxed.
void refuse_in_strict_capture();

// A use of the legacy stream ends the captures of its context's blocking streams.
void break_implicit_captures(const Stream &used);

// Notes that what was last submitted is a kernel, if the stream is being captured.
void mark_captured_kernel(Stream &stream);

// ---- launches.cpp ----

// CUDA_KERNEL_NODE_PARAMS.
struct KernelNode;

// Checks such a node, and returns its work.
std::function<void()> work_of(const KernelNode &node);

// ---- modules.cpp ----

void unload_modules_of(const Context &context);

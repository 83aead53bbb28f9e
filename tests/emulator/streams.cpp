// Streams. Nothing runs until the program waits for something. Then operations run in a
// random order that respects their dependencies, and only until that wait is over.
#include "state.hpp"

#include <algorithm>

uint64_t device_clock;

namespace {

// A real queue is finite too.
constexpr int64_t MOST_QUEUED = 4096;

// The streams that are alive or still have work.
std::vector<Stream *> &active = *new std::vector<Stream *>;

Stream &add_stream(bool blocking) {
    Context &context = current_context();
    Stream &stream = every<Stream>().emplace_back();
    stream.context = &context;
    stream.blocking = blocking;
    active.push_back(&stream);
    return stream;
}

bool is_ready(const Stream *stream) {
    const auto is_done = [](const Handle &operation) {
        return operation->done;
    };
    return !stream->queue.empty() && std::all_of(stream->queue.front()->after.begin(),
                                                 stream->queue.front()->after.end(), is_done);
}

void run_one() {
    std::vector<Stream *> ready;
    std::copy_if(active.begin(), active.end(), std::back_inserter(ready), is_ready);
    Stream &stream = *ready[chance() % ready.size()];
    const Handle operation = stream.queue.front();
    stream.queue.pop_front();
    if (operation->work) {
        operation->work();
    }
    *operation = {nullptr, {}, true, device_clock};
    counters.queued--;
}

void forget_idle_dead_streams() {
    const auto is_gone = [](const Stream *stream) {
        return stream->destroyed && stream->queue.empty();
    };
    active.erase(std::remove_if(active.begin(), active.end(), is_gone), active.end());
}

Stream &legacy_stream() {
    for (Stream *stream : active) {
        if (stream->legacy && !stream->destroyed && stream->context == &current_context()) {
            return *stream;
        }
    }
    Stream &stream = add_stream(true);
    stream.legacy = true;
    return stream;
}

Stream &per_thread_stream() {
    thread_local std::vector<Stream *> streams;
    for (Stream *stream : streams) {
        if (!stream->destroyed && stream->context == &current_context()) {
            return *stream;
        }
    }
    return *streams.emplace_back(&add_stream(true));
}

void destroy(Stream &stream) {
    stream.destroyed = true;
    counters.streams -= stream.created;
}

} // namespace

Stream &resolve(Stream *handle) {
    const auto number = reinterpret_cast<uintptr_t>(handle);
    Stream &stream = number < 2 ? legacy_stream() : number == 2 ? per_thread_stream() : *handle;
    if (stream.destroyed) {
        fatal("a stream is used after it was destroyed");
    }
    return stream;
}

// The legacy default stream and the blocking streams of its context wait for one another.
Handle enqueue(Stream &stream, std::function<void()> work, const Handle &awaited) {
    Handle operation = std::make_shared<Operation>(Operation{std::move(work), {}, false, 0});
    for (const Stream *other : active) {
        if (other->context == stream.context && other->blocking && stream.blocking &&
            other->legacy != stream.legacy) {
            break_capture(*other, CAPTURE_IMPLICIT);
            if (!other->queue.empty()) {
                operation->after.push_back(other->queue.back());
            }
        }
    }
    if (awaited) {
        operation->after.push_back(awaited);
    }
    stream.queue.push_back(operation);
    if (++counters.queued > MOST_QUEUED) {
        run_one();
    }
    return operation;
}

void finish(const Handle &operation) {
    while (operation && !operation->done) {
        run_one();
    }
}

void submit(Stream &stream, std::function<void()> work) {
    if (stream.capture) {
        capture_work(stream, std::move(work));
    } else {
        enqueue(stream, std::move(work));
    }
}

void finish_stream(Stream &stream) {
    break_capture(stream, CAPTURE_UNSUPPORTED);
    counters.synchronisations++;
    finish(enqueue(stream, nullptr));
}

void finish_context(const Context &context) {
    counters.synchronisations++;
    for (const Stream *stream : active) {
        const bool belongs = stream->context == &context || stream->context->whole == &context;
        while (belongs && !stream->queue.empty()) {
            run_one();
        }
    }
    forget_idle_dead_streams();
}

void destroy_streams_of(const Context &context) {
    for (Stream *stream : active) {
        if (stream->context == &context && !stream->destroyed) {
            destroy(*stream);
        }
    }
    destroy_events_of(context);
}

// A capture forbids this in every mode.
EXPORT int cuCtxSynchronize() {
    return call(__func__, [&] {
        const Context &context = current_context();
        for (const Stream *stream : active) {
            if (stream->context == &context) {
                break_capture(*stream, CAPTURE_UNSUPPORTED);
            }
        }
        finish_context(context);
    });
}

EXPORT int cuStreamCreate(Stream **result, unsigned flags) {
    return call(__func__, [&] {
        require(flags <= 1, INVALID_VALUE);
        *result = &add_stream(flags == 0);
        (*result)->created = true;
        counters.streams++;
    });
}

EXPORT int cuStreamDestroy_v2(Stream *stream) {
    return releasing_call(__func__, [&] {
        require(resolve(stream).created, INVALID_HANDLE);
        destroy(*stream);
        forget_idle_dead_streams();
    });
}

EXPORT int cuStreamSynchronize(Stream *stream) {
    return call(__func__, [&] {
        refuse_in_strict_capture();
        finish_stream(resolve(stream));
    });
}

EXPORT int cuStreamQuery(Stream *handle) {
    return call(__func__, [&] {
        refuse_in_strict_capture();
        Stream &stream = resolve(handle);
        break_capture(stream, CAPTURE_UNSUPPORTED);
        require(stream.queue.empty(), NOT_READY);
    });
}

EXPORT int cuStreamGetCtx(Stream *stream, Context **result) {
    return call(__func__, [&] { *result = resolve(stream).context; });
}

// Streams are never deleted, so no two have had the same address.
EXPORT int cuStreamGetId(Stream *stream, unsigned long long *id) {
    return call(__func__, [&] { *id = reinterpret_cast<uintptr_t>(&resolve(stream)); });
}

EXPORT int cuLaunchHostFunc(Stream *stream, void (*function)(void *), void *argument) {
    return call(__func__, [&] { submit(resolve(stream), [=] { call_back(function, argument); }); });
}

// Events, and the time between two of them.
#include "state.hpp"

namespace {

constexpr unsigned DISABLE_TIMING = 2;

struct Event {
    Context *context; // null once destroyed
    bool timed;
    Handle recorded;
    Graph *captured;
    std::set<size_t> nodes; // of that graph, which it follows
};

Event &living(Event *event) {
    require(event, INVALID_HANDLE);
    if (!event->context) {
        fatal("an event is used after it was destroyed");
    }
    return *event;
}

void destroy(Event &event) {
    event = {};
    counters.events--;
}

Handle timed_operation(Event *event) {
    require(!living(event).captured, CAPTURED_EVENT);
    require(event->timed && event->recorded, INVALID_HANDLE);
    return event->recorded;
}

double milliseconds_between(Event *start, Event *end) {
    const Handle first = timed_operation(start);
    const Handle last = timed_operation(end);
    require(start->context == end->context, INVALID_HANDLE);
    require(first->done && last->done, NOT_READY);
    return (double(last->done_at) - double(first->done_at)) * 1e-6;
}

} // namespace

void destroy_events_of(const Context &context) {
    for (Event &event : every<Event>()) {
        if (event.context == &context) {
            destroy(event);
        }
    }
}

EXPORT int cuEventCreate(Event **result, unsigned flags) {
    return call(__func__, [&] {
        *result = &every<Event>().emplace_back(
            Event{&current_context(), !(flags & DISABLE_TIMING), nullptr, nullptr, {}});
        counters.events++;
    });
}

EXPORT int cuEventDestroy_v2(Event *event) {
    return releasing_call(__func__, [&] { destroy(living(event)); });
}

EXPORT int cuEventRecord(Event *event, Stream *handle) {
    return call(__func__, [&] {
        Stream &stream = resolve(handle);
        require(&living(event).context->owner() == &stream.context->owner(), INVALID_HANDLE);
        event->recorded = stream.capture ? nullptr : enqueue(stream, nullptr);
        event->captured = stream.capture;
        event->nodes = stream.follows;
    });
}

EXPORT int cuEventSynchronize(Event *event) {
    return call(__func__, [&] {
        refuse_in_strict_capture();
        counters.synchronisations++;
        finish(sabotage.event_waits ? nullptr : living(event).recorded);
    });
}

EXPORT int cuStreamWaitEvent(Stream *handle, Event *event, unsigned flags) {
    return call(__func__, [&] {
        Stream &stream = resolve(handle);
        require(flags == 0, INVALID_VALUE);
        if (living(event).captured) {
            join_capture(stream, *event->captured, event->nodes);
        }
        if (event->recorded && !sabotage.event_waits) {
            break_capture(stream, CAPTURE_ISOLATION);
            enqueue(stream, nullptr, event->recorded);
        }
    });
}

EXPORT int cuEventElapsedTime(float *milliseconds, Event *start, Event *end) {
    return call(__func__, [&] { *milliseconds = float(milliseconds_between(start, end)); });
}

EXPORT int cuEventElapsedTime_v2(float *milliseconds, Event *start, Event *end) {
    return cuEventElapsedTime(milliseconds, start, end);
}

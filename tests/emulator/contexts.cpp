// Contexts, and each thread's stack of them. A primary context keeps its handle through a reset.
#include "state.hpp"

namespace {

constexpr int MOST_DEPTH = 16;
thread_local Context *stack[MOST_DEPTH];
thread_local int depth;
unsigned long long last_id;

Context &add_context(int device, bool primary) {
    require(device >= 0 && device < machine.device_count, INVALID_DEVICE);
    return every<Context>().emplace_back(Context{device, primary, 0});
}

Context &primary_context(int device) {
    for (Context &context : every<Context>()) {
        if (context.primary && context.device == device) {
            return context;
        }
    }
    return add_context(device, true);
}

void push(Context *context) {
    require(context, INVALID_CONTEXT);
    if (depth == MOST_DEPTH) {
        fatal("contexts are pushed and never popped");
    }
    stack[depth++] = context;
}

void tear_down(Context &context) {
    finish_context(context);
    destroy_streams_of(context);
    unload_modules_of(context);
    free_memory_of(context);
    context.id = 0;
    context.peers = 0;
}

} // namespace

Context &current_context() {
    require(depth > 0, INVALID_CONTEXT);
    require(stack[depth - 1]->id != 0, CONTEXT_IS_DESTROYED);
    return *stack[depth - 1];
}

Context *current_context_if_any() {
    return depth > 0 && stack[depth - 1]->id != 0 ? stack[depth - 1] : nullptr;
}

EXPORT int cuDevicePrimaryCtxRetain(Context **result, int device) {
    return call(__func__, [&] {
        Context &context = primary_context(device);
        context.id = context.id ? context.id : ++last_id;
        *result = &context;
    });
}

// References are not counted, so a primary context ends only by a reset.
EXPORT int cuDevicePrimaryCtxRelease_v2(int device) {
    return releasing_call(__func__, [&] { require(primary_context(device).id, INVALID_CONTEXT); });
}

EXPORT int cuDevicePrimaryCtxReset_v2(int device) {
    return releasing_call(__func__, [&] { tear_down(primary_context(device)); });
}

EXPORT int cuCtxCreate_v2(Context **result, unsigned, int device) {
    return call(__func__, [&] {
        *result = &add_context(device, false);
        (*result)->id = ++last_id;
        push(*result);
    });
}

EXPORT int cuCtxDestroy_v2(Context *context) {
    return releasing_call(__func__, [&] {
        require(context && context->id != 0 && !context->primary, INVALID_CONTEXT);
        tear_down(*context);
        depth -= depth > 0 && stack[depth - 1] == context;
    });
}

// A green context has streams, events and modules of its own, and can use its primary context's.
// Its share of the multiprocessors is not emulated.
EXPORT int cuGreenCtxCreate(Context **result, void *, int device, unsigned) {
    return call(__func__, [&] {
        Context &whole = primary_context(device);
        whole.id = whole.id ? whole.id : ++last_id;
        *result = &add_context(device, false);
        (*result)->id = ++last_id;
        (*result)->whole = &whole;
    });
}

EXPORT int cuGreenCtxDestroy(Context *green) {
    return releasing_call(__func__, [&] { tear_down(*green); });
}

EXPORT int cuCtxFromGreenCtx(Context **result, Context *green) {
    return call(__func__, [&] { *result = green; });
}

EXPORT int cuStreamGetGreenCtx(Stream *stream, Context **green) {
    return call(__func__, [&] {
        Context *context = resolve(stream).context;
        // The real driver takes this question for a use of the legacy stream.
        break_implicit_captures(resolve(stream));
        *green = context->whole ? context : nullptr;
    });
}

EXPORT int cuCtxEnablePeerAccess(Context *peer, unsigned flags) {
    return call(__func__, [&] {
        Context &context = current_context();
        require(flags == 0, INVALID_VALUE);
        require(are_peers(context.device, peer->device), PEER_ACCESS_UNSUPPORTED);
        require(!(context.peers >> peer->device & 1), PEER_ACCESS_ALREADY_ENABLED);
        context.peers |= 1u << peer->device;
    });
}

EXPORT int cuCtxGetCurrent(Context **result) {
    return call(__func__, [&] { *result = depth > 0 ? stack[depth - 1] : nullptr; });
}

EXPORT int cuCtxSetCurrent(Context *context) {
    return call(__func__, [&] {
        depth -= depth > 0;
        if (context) {
            push(context);
        }
    });
}

// As on a card, a context that has been reset still answers.
EXPORT int cuCtxGetDevice(int *device) {
    return call(__func__, [&] {
        require(depth > 0, INVALID_CONTEXT);
        *device = stack[depth - 1]->device;
    });
}

EXPORT int cuCtxGetId(Context *given, unsigned long long *id) {
    return call(__func__, [&] {
        const Context &context = given ? *given : current_context();
        require(context.id != 0, CONTEXT_IS_DESTROYED);
        *id = context.id;
    });
}

EXPORT int cuCtxPushCurrent_v2(Context *context) {
    return call(__func__, [&] { push(context); });
}

EXPORT int cuCtxPopCurrent_v2(Context **popped) {
    return releasing_call(__func__, [&] {
        require(depth > 0, INVALID_CONTEXT);
        depth--;
        if (popped) {
            *popped = stack[depth];
        }
    });
}

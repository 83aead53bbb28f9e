/* Runs plans for JAX, as a handler of XLA's foreign-function interface.
 *
 * The extension is built without XLA's headers. The structs below are the starts of those in its
 * C interface, and have kept their layout from version 0.1 of that on. The handler keeps no state
 * in XLA, since the structs for that have changed. A call has two attributes: the `operation`, and
 * the `plan`, which is a name as xla_plans.h defines it. The handler never takes the GIL. */
#include "xla_plans.h"

enum {
    XLA_METADATA_EXTENSION = 1,
    XLA_EXECUTE = 3,
    XLA_INVALID_ARGUMENT = 3,
    XLA_RESOURCE_EXHAUSTED = 8,
    XLA_INTERNAL = 13,
    XLA_SCALAR = 3,
    XLA_STRING = 4
};

/* Every struct of XLA's starts like this. */
typedef struct {
    size_t size;
    void *extension;
} xla_head;

typedef struct {
    xla_head head;
    int major, minor;
} xla_version;

typedef struct {
    size_t size;
    int type;
    void *next;
    struct {
        size_t size;
        xla_version version;
        uint32_t traits;
    } * metadata;
} xla_extension;

typedef struct {
    xla_head head;
    const char *message;
    int code;
} xla_error;

/* A question with one answer: the stream, or the device's number. */
typedef struct {
    xla_head head;
    void *context;
    union {
        void *stream;
        int32_t ordinal;
    };
} xla_question;

typedef struct {
    xla_head head;
    void *context;
    size_t bytes, alignment;
    void *data;
} xla_allocation;

typedef struct {
    xla_head head;
    void *context;
    size_t bytes;
    void *data;
} xla_release;

/* Each function returns an error, or NULL. */
typedef struct {
    xla_head head;
    xla_version version;
    void *internal;
    void *(*create_error)(xla_error *);
    void *unused_a[3];
    void *(*get_stream)(xla_question *);
    void *unused_b[4];
    void *(*allocate)(xla_allocation *);
    void *(*release)(xla_release *);
    void *unused_c[6];
    void *(*get_ordinal)(xla_question *);
} xla_functions;

typedef struct {
    xla_head head;
    int type;
    void *data;
    int64_t rank;
    const int64_t *shape;
} xla_buffer;

typedef struct {
    xla_head head;
    int64_t count;
    const int *kinds;
    const xla_buffer *const *buffers;
} xla_buffers;

typedef struct {
    const char *text;
    size_t bytes;
} xla_string;

typedef struct {
    int type;
    const int32_t *value;
} xla_scalar;

typedef struct {
    xla_head head;
    const xla_functions *functions;
    void *context;
    int stage;
    xla_buffers inputs, outputs;
    struct {
        xla_head head;
        int64_t count;
        const int *kinds;
        const xla_string *const *names;
        const void *const *values; /* in the order of their names */
    } attributes;
} xla_frame;

static void *fail(const xla_frame *frame, int code, const char *message) {
    return frame->functions->create_error(&(xla_error){{sizeof(xla_error), NULL}, message, code});
}

static void *report(const xla_frame *frame, surefft_status status, const char *message) {
    const int code = status == SUREFFT_ERROR_MEMORY     ? XLA_RESOURCE_EXHAUSTED
                     : status == SUREFFT_ERROR_ARGUMENT ? XLA_INVALID_ARGUMENT
                                                        : XLA_INTERNAL;
    return status ? fail(frame, code, message) : NULL;
}

/* The library checks the buffer's size against the plan's layout. */
static surefft_buffer wrap(const xla_buffer *buffer, bool on_gpu) {
    /* By XLA's numbers: f16, f32, f64, complex64, bf16 and complex128. */
    static const size_t element_bytes[] = {
        [10] = 2, [11] = 4, [12] = 8, [15] = 8, [16] = 2, [18] = 16};
    const bool known = (size_t)buffer->type < sizeof element_bytes / sizeof *element_bytes;
    surefft_buffer wrapped = surefft_wrap(buffer->data, known ? element_bytes[buffer->type] : 0);
    for (int64_t axis = 0; axis < buffer->rank; axis++) {
        wrapped.bytes *= (size_t)buffer->shape[axis];
    }
    wrapped.memory = on_gpu ? SUREFFT_MEMORY_CUDA : SUREFFT_MEMORY_HOST;
    return wrapped;
}

/* On a GPU the scratch is XLA's, whose allocator reuses it only for later work of the stream. */
static void *run(const xla_frame *frame, const held_plan *held, bool on_gpu, void *stream) {
    surefft_buffer arrays[MOST_ARRAYS] = {[OUTPUT] = wrap(frame->outputs.buffers[0], on_gpu)};
    for (int i = 0; i < frame->inputs.count; i++) {
        const bool skips_before = INPUT + i == BEFORE && !(held->flags & SUREFFT_GATE_BEFORE);
        arrays[INPUT + i + skips_before] = wrap(frame->inputs.buffers[i], on_gpu);
    }
    const size_t bytes = on_gpu ? held->info.scratch_bytes : 0;
    xla_allocation memory = {{sizeof memory, NULL}, frame->context, bytes, 16, NULL};
    void *error = bytes ? frame->functions->allocate(&memory) : NULL;
    if (error) {
        return error;
    }
    const surefft_buffer scratch = surefft_wrap(memory.data, bytes);
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.stream = stream;
    options.scratch = bytes ? &scratch : NULL;
    const xla_scalar *asked = frame->attributes.values[0];
    const surefft_status status =
        run_operation(held->plan, (operation)*asked->value, arrays, &options);
    xla_release release = {{sizeof release, NULL}, frame->context, bytes, memory.data};
    error = bytes ? frame->functions->release(&release) : NULL;
    return error ? error : report(frame, status, surefft_last_error());
}

static bool is_well_formed(const xla_frame *frame) {
    return frame->stage == XLA_EXECUTE && frame->inputs.count >= 1 &&
           frame->inputs.count <= MOST_ARRAYS - INPUT && frame->outputs.count == 1 &&
           frame->attributes.count == 2 && frame->attributes.kinds[0] == XLA_SCALAR &&
           frame->attributes.kinds[1] == XLA_STRING;
}

static void *handle(const xla_frame *frame, bool on_gpu) {
    const xla_extension *extension = frame->head.extension;
    if (extension && extension->type == XLA_METADATA_EXTENSION) {
        extension->metadata->version = (xla_version){{sizeof(xla_version), NULL}, 0, 1};
        extension->metadata->traits = 0;
        return NULL;
    }
    if (!is_well_formed(frame)) {
        return fail(frame, XLA_INVALID_ARGUMENT,
                    "this call was not made by this release of surefft");
    }
    xla_question stream = {.head.size = sizeof stream, .context = frame->context};
    xla_question device = {.head.size = sizeof device, .context = frame->context, .ordinal = -1};
    void *error = on_gpu ? frame->functions->get_stream(&stream) : NULL;
    error = error || !on_gpu ? error : frame->functions->get_ordinal(&device);
    if (error) {
        return error;
    }
    const xla_string *name = frame->attributes.values[1];
    const held_plan *held = NULL;
    const char *message = NULL;
    const surefft_status status =
        xla_plan_borrow(name->text, name->bytes, device.ordinal, &held, &message);
    if (status) {
        return report(frame, status, message);
    }
    error = run(frame, held, on_gpu, stream.stream);
    xla_plan_return(held);
    return error;
}

static void *handle_on_cpu(const xla_frame *frame) {
    return handle(frame, false);
}

static void *handle_on_gpu(const xla_frame *frame) {
    return handle(frame, true);
}

PyObject *xla_handler(PyObject *Py_UNUSED(module), PyObject *on_gpu) {
    return PyCapsule_New(__extension__(void *)(on_gpu == Py_True ? handle_on_gpu : handle_on_cpu),
                         NULL, NULL);
}

/* Runs plans. Host arrays that a plan on a GPU cannot stream are copied there and back. */
#include "plan.h"

/* As in surefft._run. */
typedef enum {
    FORWARD,
    INVERSE,
    TRANSFORM_FILTER,
    CONVOLVE
} operation;

/* The arrays of a run. Only a convolution has the last. */
enum {
    INPUT,
    OUTPUT,
    FACTORS,
    MOST_ARRAYS
};

static const surefft_side sides_of[][MOST_ARRAYS] = {
    [FORWARD] = {SUREFFT_SIGNAL, SUREFFT_SPECTRUM},
    [INVERSE] = {SUREFFT_SPECTRUM, SUREFFT_SIGNAL},
    [TRANSFORM_FILTER] = {SUREFFT_FILTER, SUREFFT_SPECTRUM},
    [CONVOLVE] = {SUREFFT_SIGNAL, SUREFFT_RESULT, SUREFFT_SPECTRUM},
};

static surefft_status run(const surefft_plan *plan, operation asked, const surefft_buffer *arrays,
                          const surefft_run_options *options) {
    switch (asked) {
    case FORWARD:
        return surefft_forward(plan, &arrays[INPUT], &arrays[OUTPUT], options);
    case INVERSE:
        return surefft_inverse(plan, &arrays[INPUT], &arrays[OUTPUT], options);
    case TRANSFORM_FILTER:
        return surefft_transform_filter(plan, &arrays[INPUT], &arrays[OUTPUT], options);
    default:
        return surefft_convolve(plan, &arrays[INPUT], &arrays[FACTORS], &arrays[OUTPUT], options);
    }
}

/* The bytes of a packed row-major layout, or 0 for any other. */
static size_t packed_bytes(const surefft_layout *layout) {
    int64_t elements = 1;
    for (int axis = layout->rank; axis-- > 0; elements *= layout->shape[axis]) {
        if (layout->shape[axis] > 1 && layout->strides[axis] != elements) {
            return 0;
        }
    }
    return (size_t)(elements * layout->element_bytes);
}

/* A packed array can be shared out among a list of GPUs. Any other goes as it lies, with its gaps,
 * which an output can only have where the input lay. */
static surefft_status copy(const held_plan *held, surefft_side side, const surefft_buffer *device,
                           const surefft_buffer *host, bool back) {
    const size_t bytes = packed_bytes(&held->sides[side]);
    if (bytes == 0) {
        return surefft_copy_bytes(held->plan, back ? host : device, back ? device : host);
    }
    return back ? surefft_copy_out(held->plan, side, device, host->data, bytes)
                : surefft_copy_in(held->plan, side, device, host->data, bytes);
}

static surefft_status run_on_copies(const held_plan *held, operation asked,
                                    const surefft_buffer *arrays) {
    const surefft_side *sides = sides_of[asked];
    surefft_buffer copies[MOST_ARRAYS] = {
        SUREFFT_INIT(surefft_buffer), SUREFFT_INIT(surefft_buffer), SUREFFT_INIT(surefft_buffer)};
    surefft_status status = SUREFFT_OK;
    for (int i = INPUT; i <= (asked == CONVOLVE ? FACTORS : OUTPUT) && !status; i++) {
        if (i == OUTPUT && held->in_place) {
            copies[OUTPUT] = copies[INPUT];
        } else {
            status = surefft_allocate(held->plan, sides[i], &copies[i]);
        }
        if (i != OUTPUT && !status) {
            status = copy(held, sides[i], &copies[i], &arrays[i], false);
        }
    }
    status = status ? status : run(held->plan, asked, copies, NULL);
    status = status ? status : copy(held, sides[OUTPUT], &copies[OUTPUT], &arrays[OUTPUT], true);
    for (int i = INPUT; i < MOST_ARRAYS; i++) {
        if (i != OUTPUT || !held->in_place) {
            surefft_free(&copies[i]);
        }
    }
    return status;
}

static surefft_buffer wrap_side(const surefft_layout *side, char *zero, bool on_gpu) {
    surefft_buffer buffer = surefft_wrap(zero ? zero - side->offset : NULL, side->bytes);
    buffer.offset = side->offset;
    buffer.memory = on_gpu ? SUREFFT_MEMORY_CUDA : SUREFFT_MEMORY_HOST;
    return buffer;
}

PyObject *plan_run(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule = NULL;
    operation asked = FORWARD;
    int on_gpu = 0;
    int waits = 0;
    void *zeros[MOST_ARRAYS];
    surefft_buffer scratch = SUREFFT_INIT(surefft_buffer);
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    if (!PyArg_ParseTuple(arguments, "OipO&O&O&O&O&p", &capsule, &asked, &on_gpu, read_address,
                          &zeros[INPUT], read_address, &zeros[OUTPUT], read_address,
                          &zeros[FACTORS], read_address, &scratch.data, read_address,
                          &options.stream, &waits)) {
        return NULL;
    }
    const held_plan *held = PyCapsule_GetPointer(capsule, PLAN_CAPSULE);
    if (!held) {
        return NULL;
    }
    scratch.bytes = held->info.scratch_bytes;
    options.scratch = scratch.data ? &scratch : NULL;
    surefft_buffer arrays[MOST_ARRAYS];
    for (int i = INPUT; i < MOST_ARRAYS; i++) {
        arrays[i] = wrap_side(&held->sides[sides_of[asked][i]], zeros[i], on_gpu);
    }
    PyThreadState *thread = PyEval_SaveThread();
    surefft_status status = held->copies_host_arrays && !on_gpu
                                ? run_on_copies(held, asked, arrays)
                                : run(held->plan, asked, arrays, &options);
    status = status || !waits ? status : surefft_wait(held->plan);
    PyEval_RestoreThread(thread);
    return status ? raise_status(status) : Py_NewRef(Py_None);
}

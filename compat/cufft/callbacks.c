/* The functions that set and clear callbacks. */
#include "handles.h"
#include "interface.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SHARED_BYTES = 16 << 10
};

/* By type: its constant, and the name that a callback has if it is given none. */
static const char *const names[CALLBACK_TYPES][2] = {
    {"LD_COMPLEX", "cufftJITCallbackLoadComplex"},
    {"LD_COMPLEX_DOUBLE", "cufftJITCallbackLoadDoubleComplex"},
    {"LD_REAL", "cufftJITCallbackLoadReal"},
    {"LD_REAL_DOUBLE", "cufftJITCallbackLoadDoubleReal"},
    {"ST_COMPLEX", "cufftJITCallbackStoreComplex"},
    {"ST_COMPLEX_DOUBLE", "cufftJITCallbackStoreDoubleComplex"},
    {"ST_REAL", "cufftJITCallbackStoreReal"},
    {"ST_REAL_DOUBLE", "cufftJITCallbackStoreDoubleReal"},
};

const surefft_callback plain_store = {
    .size = sizeof(surefft_callback),
    .source = "template <class Value> __device__ void\n"
              "store(void *output, unsigned long long offset, Value value, void *, void *) {\n"
              "    ((Value *)output)[offset] = value;\n"
              "}\n",
    .flags = SUREFFT_CUFFT_SIGNATURE};

result callbacks_check(const callback callbacks[2], const transform *subject, int gpu_count) {
    for (end which = INPUT; which <= OUTPUT; which++) {
        const int wanted = (which == OUTPUT ? CALLBACK_STORES : 0) |
                           (transform_is_real(subject, which) ? CALLBACK_REAL : 0) |
                           (subject->precision == SUREFFT_F64 ? CALLBACK_DOUBLE : 0);
        if (!callbacks[which].copy) {
            continue;
        }
        if (callbacks[which].type != wanted) {
            return FAIL(
                RESULT_INVALID_TYPE,
                "the callback is of type CUFFT_CB_%s, but a CUFFT_%s plan takes CUFFT_CB_%s",
                names[callbacks[which].type][0], type_name(subject->type), names[wanted][0]);
        }
        if (gpu_count > 1 && !subject->batched) {
            return FAIL(RESULT_NOT_SUPPORTED,
                        "one transform with callbacks cannot be split over %d GPUs; use one GPU",
                        gpu_count);
        }
    }
    return RESULT_SUCCESS;
}

static result find(plan *self, int type, callback **found) {
    if (type < 0 || type >= CALLBACK_TYPES) {
        return FAIL(RESULT_INVALID_TYPE,
                    "the callback's type is %d; use a constant such as CUFFT_CB_LD_COMPLEX", type);
    }
    *found = &self->callbacks[type & CALLBACK_STORES ? OUTPUT : INPUT];
    return RESULT_SUCCESS;
}

static result set_callback(plan *self, const char *name, const void *lto_ir, size_t bytes, int type,
                           void *const *caller_info) {
    callback *own = NULL;
    TRY(find(self, type, &own));
    REQUIRE(lto_ir && bytes > 0, "the callback's LTO-IR");
    if (self->made) {
        return FAIL(RESULT_INVALID_PLAN,
                    "plan %d has been made already; set its callbacks straight after cufftCreate",
                    self->handle);
    }
    name = name ? name : names[type][1];
    char *copy = malloc(bytes + strlen(name) + 1);
    if (!copy) {
        return FAIL(RESULT_ALLOC_FAILED, "the host has no memory for a callback; free some");
    }
    free(own->copy);
    *own = (callback){.copy = copy,
                      .code = {.size = sizeof(surefft_callback),
                               .lto_ir = memcpy(copy, lto_ir, bytes),
                               .lto_ir_bytes = bytes,
                               .name = memcpy(copy + bytes, name, strlen(name) + 1),
                               .shared_bytes = own->code.shared_bytes,
                               .flags = SUREFFT_CUFFT_SIGNATURE},
                      .type = type};
    for (int i = 0; caller_info && (i == 0 || i < self->gpu_count); i++) {
        own->caller_info[i] = caller_info[i];
    }
    return RESULT_SUCCESS;
}

result cufftXtSetJITCallback(int handle, JIT_CALLBACK_PARAMETERS) {
    RETURN_FROM_CALL(CALL_CALLBACK, handle,
                     set_callback(self, name, lto_ir, bytes, type, caller_info));
}

result __cufftXtSetJITCallback_12_7(int handle, JIT_CALLBACK_PARAMETERS) {
    RETURN_FROM_CALL(CALL_CALLBACK, handle,
                     set_callback(self, name, lto_ir, bytes, type, caller_info));
}

/* A plan that is made gets new kernels, and must do with the work area that it asked for. */
static result set_shared_size(plan *self, int type, size_t bytes) {
    callback *own = NULL;
    TRY(find(self, type, &own));
    if (bytes > MOST_SHARED_BYTES) {
        return FAIL(RESULT_ALLOC_FAILED, "sharedSize is %zu; it must be at most %d", bytes,
                    MOST_SHARED_BYTES);
    }
    const size_t before = own->code.shared_bytes;
    own->code.shared_bytes = bytes;
    if (!self->made || !own->copy || bytes == before) {
        return RESULT_SUCCESS;
    }
    self->work_limit = self->work_bytes;
    const result outcome = plan_remake(self);
    own->code.shared_bytes = outcome == RESULT_SUCCESS ? bytes : before;
    return outcome;
}

result cufftXtSetCallbackSharedSize(int handle, int type, size_t bytes) {
    RETURN_FROM_CALL(CALL_SHARED_SIZE, handle, set_shared_size(self, type, bytes));
}

/* NVIDIA's shared library refuses these two in the same way. */
static result refuse_pointer(void) {
    return FAIL(RESULT_NOT_IMPLEMENTED,
                "callbacks that are function pointers need libcufft_static.a; compile yours to "
                "LTO-IR, and give it to a new plan with cufftXtSetJITCallback");
}

result cufftXtSetCallback(int handle) {
    RETURN_FROM_CALL(CALL_CALLBACK, handle, refuse_pointer());
}

result cufftXtClearCallback(void) {
    return report(__func__, refuse_pointer());
}

/* The functions that the drop-in refuses. They exist so that every program loads, and so that none
 * of our handles reaches the real cuFFT. */
#include "handles.h"
#include "interface.h"

static result refuse_callback(void) {
    return FAIL(RESULT_NOT_SUPPORTED, "callbacks are not supported; do their work in a kernel of "
                                      "your own, with a new plan, or use NVIDIA's cuFFT");
}

static result refuse_private(void) {
    return FAIL(RESULT_NOT_SUPPORTED, "NVIDIA does not document this function; call the "
                                      "documented ones, or use NVIDIA's cuFFT");
}

result cufftXtSetCallback(int handle) {
    RETURN_FROM_STEP(STEP_CALLBACK, handle, refuse_callback());
}

result cufftXtSetCallbackSharedSize(int handle) {
    RETURN_FROM_STEP(STEP_CALLBACK, handle, refuse_callback());
}

result cufftXtSetJITCallback(int handle) {
    RETURN_FROM_STEP(STEP_CALLBACK, handle, refuse_callback());
}

result __cufftXtSetJITCallback_12_7(int handle) {
    RETURN_FROM_STEP(STEP_CALLBACK, handle, refuse_callback());
}

/* No plan has a callback, so a program that ignores this refusal still gets what it asked for. */
result cufftXtClearCallback(void) {
    return report(__func__, refuse_callback());
}

result cufftXtMakePlanGuru64(int handle) {
    RETURN_FROM_STEP(STEP_MAKING, handle, refuse_private());
}

result cufftDebug(void) {
    return report(__func__, refuse_private());
}

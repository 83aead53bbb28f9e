/* The functions that the drop-in refuses. They exist so that every program loads, and so that none
 * of our handles reaches the real cuFFT. */
#include "interface.h"
#include "report.h"

static result refuse_callback(const char *function) {
    return report(function, FAIL(RESULT_NOT_SUPPORTED,
                                 "callbacks are not supported, and the plan will run without; do "
                                 "their work in a kernel of your own, or use NVIDIA's cuFFT"));
}

static result refuse_private(const char *function) {
    return report(function,
                  FAIL(RESULT_NOT_SUPPORTED, "NVIDIA does not document this function; call the "
                                             "documented ones, or use NVIDIA's cuFFT"));
}

result cufftXtSetCallback(void) {
    return refuse_callback(__func__);
}

result cufftXtClearCallback(void) {
    return refuse_callback(__func__);
}

result cufftXtSetCallbackSharedSize(void) {
    return refuse_callback(__func__);
}

result cufftXtSetJITCallback(void) {
    return refuse_callback(__func__);
}

result __cufftXtSetJITCallback_12_7(void) {
    return refuse_callback(__func__);
}

result cufftXtMakePlanGuru64(void) {
    return refuse_private(__func__);
}

result cufftDebug(void) {
    return refuse_private(__func__);
}

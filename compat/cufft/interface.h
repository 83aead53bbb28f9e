/* Every function that libcufft.so exports. A handle is an int, and enumerations are passed as ints
 * with the numbers of types.h. */
#ifndef DROPIN_INTERFACE_H
#define DROPIN_INTERFACE_H

#include "types.h"

/* The arguments that describe a batch with any layout, in integers of either width. */
#define LAYOUT_PARAMETERS(integer)                                                                 \
    int rank, integer n[], integer inembed[], integer istride, integer idist, integer onembed[],   \
        integer ostride, integer odist, int type, integer batch

#define TYPED_LAYOUT_PARAMETERS                                                                    \
    int rank, long long n[], long long inembed[], long long istride, long long idist,              \
        int input_type, long long onembed[], long long ostride, long long odist, int output_type,  \
        long long batch

#define JIT_CALLBACK_PARAMETERS                                                                    \
    const char *name, const void *lto_ir, size_t bytes, int type, void **caller_info

#pragma GCC visibility push(default)

/* planning.c */
result cufftPlan1d(int *handle, int nx, int type, int batch);
result cufftPlan2d(int *handle, int nx, int ny, int type);
result cufftPlan3d(int *handle, int nx, int ny, int nz, int type);
result cufftPlanMany(int *handle, LAYOUT_PARAMETERS(int));
result cufftMakePlan1d(int handle, int nx, int type, int batch, size_t *bytes);
result cufftMakePlan2d(int handle, int nx, int ny, int type, size_t *bytes);
result cufftMakePlan3d(int handle, int nx, int ny, int nz, int type, size_t *bytes);
result cufftMakePlanMany(int handle, LAYOUT_PARAMETERS(int), size_t *bytes);
result cufftMakePlanMany64(int handle, LAYOUT_PARAMETERS(long long), size_t *bytes);
result cufftXtMakePlanMany(int handle, TYPED_LAYOUT_PARAMETERS, size_t *bytes, int arithmetic);
/* NVIDIA does not document this one. These are the arguments that its libcufftw passes. */
result cufftXtMakePlanGuru64(int handle, int rank, const dimension *axes, int batch_rank,
                             const dimension *batch, int input_type, int output_type,
                             int arithmetic, size_t *bytes);
result cufftEstimate1d(int nx, int type, int batch, size_t *bytes);
result cufftEstimate2d(int nx, int ny, int type, size_t *bytes);
result cufftEstimate3d(int nx, int ny, int nz, int type, size_t *bytes);
result cufftEstimateMany(LAYOUT_PARAMETERS(int), size_t *bytes);
result cufftGetSize1d(int handle, int nx, int type, int batch, size_t *bytes);
result cufftGetSize2d(int handle, int nx, int ny, int type, size_t *bytes);
result cufftGetSize3d(int handle, int nx, int ny, int nz, int type, size_t *bytes);
result cufftGetSizeMany(int handle, LAYOUT_PARAMETERS(int), size_t *bytes);
result cufftGetSizeMany64(int handle, LAYOUT_PARAMETERS(long long), size_t *bytes);
result cufftXtGetSizeMany(int handle, TYPED_LAYOUT_PARAMETERS, size_t *bytes, int arithmetic);

/* settings.c */
result cufftCreate(int *handle);
result cufftDestroy(int handle);
result cufftGetSize(int handle, size_t *bytes);
result cufftSetAutoAllocation(int handle, int automatic);
result cufftSetStream(int handle, void *stream);
result cufftSetWorkArea(int handle, void *area);
result cufftXtSetWorkArea(int handle, void **areas);
result cufftXtSetWorkAreaPolicy(int handle, int policy, size_t *bytes);
result cufftXtSetGPUs(int handle, int count, int *gpus);
result cufftSetPlanPropertyInt64(int handle, int property, long long value);
result cufftGetPlanPropertyInt64(int handle, int property, long long *value);
result cufftResetPlanProperty(int handle, int property);

/* execution.c */
result cufftExecC2C(int handle, void *input, void *output, int direction);
result cufftExecR2C(int handle, void *input, void *output);
result cufftExecC2R(int handle, void *input, void *output);
result cufftExecZ2Z(int handle, void *input, void *output, int direction);
result cufftExecD2Z(int handle, void *input, void *output);
result cufftExecZ2D(int handle, void *input, void *output);
result cufftXtExec(int handle, void *input, void *output, int direction);

/* descriptor_memory.c */
result cufftXtMalloc(int handle, descriptor **array, int format);
result cufftXtFree(descriptor *array);
result cufftXtMemcpy(int handle, void *to, void *from, int kind);

/* descriptor_execution.c */
result cufftXtExecDescriptorC2C(int handle, descriptor *input, descriptor *output, int direction);
result cufftXtExecDescriptorR2C(int handle, descriptor *input, descriptor *output);
result cufftXtExecDescriptorC2R(int handle, descriptor *input, descriptor *output);
result cufftXtExecDescriptorZ2Z(int handle, descriptor *input, descriptor *output, int direction);
result cufftXtExecDescriptorD2Z(int handle, descriptor *input, descriptor *output);
result cufftXtExecDescriptorZ2D(int handle, descriptor *input, descriptor *output);
result cufftXtExecDescriptor(int handle, descriptor *input, descriptor *output, int direction);
result cufftXtQueryPlan(int handle, void *answer, int query);

/* version.c */
result cufftGetVersion(int *version);
result cufftGetProperty(int property, int *value);
result cufftDebug(void);

/* callbacks.c. The last two declare only the arguments that they read. */
result cufftXtSetJITCallback(int handle, JIT_CALLBACK_PARAMETERS);
result __cufftXtSetJITCallback_12_7(int handle, JIT_CALLBACK_PARAMETERS); /* in CUDA 12 */
result cufftXtSetCallbackSharedSize(int handle, int type, size_t bytes);
result cufftXtSetCallback(int handle);
result cufftXtClearCallback(void);

#pragma GCC visibility pop

#endif

/* Where a toolkit is installed, compiling this file compares the drop-in's numbers and layouts with
 * NVIDIA's. */
#include "types.h"

#include <cufftXt.h>

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours " is not " #theirs)

SAME(RESULT_SUCCESS, CUFFT_SUCCESS);
SAME(RESULT_INVALID_PLAN, CUFFT_INVALID_PLAN);
SAME(RESULT_ALLOC_FAILED, CUFFT_ALLOC_FAILED);
SAME(RESULT_INVALID_TYPE, CUFFT_INVALID_TYPE);
SAME(RESULT_INVALID_VALUE, CUFFT_INVALID_VALUE);
SAME(RESULT_INTERNAL_ERROR, CUFFT_INTERNAL_ERROR);
SAME(RESULT_EXEC_FAILED, CUFFT_EXEC_FAILED);
SAME(RESULT_SETUP_FAILED, CUFFT_SETUP_FAILED);
SAME(RESULT_INVALID_SIZE, CUFFT_INVALID_SIZE);
SAME(RESULT_INVALID_DEVICE, CUFFT_INVALID_DEVICE);
SAME(RESULT_NO_WORKSPACE, CUFFT_NO_WORKSPACE);
SAME(RESULT_NOT_SUPPORTED, CUFFT_NOT_SUPPORTED);
SAME(RESULT_NOT_IMPLEMENTED, CUFFT_NOT_IMPLEMENTED);
SAME(CALLBACK_DOUBLE, CUFFT_CB_LD_COMPLEX_DOUBLE);
SAME(CALLBACK_REAL, CUFFT_CB_LD_REAL);
SAME(CALLBACK_STORES, CUFFT_CB_ST_COMPLEX);
SAME(CALLBACK_TYPES, CUFFT_CB_UNDEFINED);
SAME(TYPE_C2C, CUFFT_C2C);
SAME(TYPE_R2C, CUFFT_R2C);
SAME(TYPE_C2R, CUFFT_C2R);
SAME(TYPE_Z2Z, CUFFT_Z2Z);
SAME(TYPE_D2Z, CUFFT_D2Z);
SAME(TYPE_Z2D, CUFFT_Z2D);
SAME(DIRECTION_FORWARD, CUFFT_FORWARD);
SAME(DIRECTION_INVERSE, CUFFT_INVERSE);
SAME(DATA_REAL_F32, CUDA_R_32F);
SAME(DATA_REAL_F64, CUDA_R_64F);
SAME(DATA_REAL_F16, CUDA_R_16F);
SAME(DATA_REAL_BF16, CUDA_R_16BF);
SAME(DATA_COMPLEX_F32, CUDA_C_32F);
SAME(DATA_COMPLEX_F64, CUDA_C_64F);
SAME(DATA_COMPLEX_F16, CUDA_C_16F);
SAME(DATA_COMPLEX_BF16, CUDA_C_16BF);
SAME(POLICY_MINIMAL, CUFFT_WORKAREA_MINIMAL);
SAME(POLICY_USER, CUFFT_WORKAREA_USER);
SAME(POLICY_PERFORMANCE, CUFFT_WORKAREA_PERFORMANCE);
SAME(MOST_GPUS, MAX_CUDA_DESCRIPTOR_GPUS);
SAME(DESCRIPTOR_VERSION, CUDA_XT_DESCRIPTOR_VERSION);
SAME(VERSION_MAJOR, MAJOR_VERSION);
SAME(VERSION_MINOR, MINOR_VERSION);
SAME(VERSION_PATCH, PATCH_LEVEL);
SAME(FORMAT_INPUT, CUFFT_XT_FORMAT_INPUT);
SAME(FORMAT_OUTPUT, CUFFT_XT_FORMAT_OUTPUT);
SAME(FORMAT_IN_PLACE, CUFFT_XT_FORMAT_INPLACE);
SAME(FORMAT_SHUFFLED, CUFFT_XT_FORMAT_INPLACE_SHUFFLED);
SAME(FORMAT_LINE_SHUFFLED, CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED);
SAME(FORMAT_DISTRIBUTED_INPUT, CUFFT_XT_FORMAT_DISTRIBUTED_INPUT);
SAME(FORMAT_DISTRIBUTED_OUTPUT, CUFFT_XT_FORMAT_DISTRIBUTED_OUTPUT);
SAME(COPY_FROM_HOST, CUFFT_COPY_HOST_TO_DEVICE);
SAME(COPY_TO_HOST, CUFFT_COPY_DEVICE_TO_HOST);
SAME(COPY_BETWEEN_GPUS, CUFFT_COPY_DEVICE_TO_DEVICE);
SAME(QUERY_LINE_FACTORS, CUFFT_QUERY_1D_FACTORS);

SAME(sizeof(descriptor), sizeof(cudaLibXtDesc));
SAME(offsetof(descriptor, parts), offsetof(cudaLibXtDesc, descriptor));
SAME(offsetof(descriptor, library), offsetof(cudaLibXtDesc, library));
SAME(offsetof(descriptor, format), offsetof(cudaLibXtDesc, subFormat));
SAME(offsetof(descriptor, owner), offsetof(cudaLibXtDesc, libDescriptor));

SAME(sizeof(descriptor_parts), sizeof(cudaXtDesc));
SAME(offsetof(descriptor_parts, count), offsetof(cudaXtDesc, nGPUs));
SAME(offsetof(descriptor_parts, gpu), offsetof(cudaXtDesc, GPUs));
SAME(offsetof(descriptor_parts, data), offsetof(cudaXtDesc, data));
SAME(offsetof(descriptor_parts, bytes), offsetof(cudaXtDesc, size));

SAME(sizeof(line_factors), sizeof(cufftXt1dFactors));
SAME(offsetof(line_factors, strings), offsetof(cufftXt1dFactors, stringCount));
SAME(offsetof(line_factors, string_points), offsetof(cufftXt1dFactors, stringLength));
SAME(offsetof(line_factors, substring_points), offsetof(cufftXt1dFactors, substringLength));
SAME(offsetof(line_factors, factor), offsetof(cufftXt1dFactors, factor1));
SAME(offsetof(line_factors, string_mask), offsetof(cufftXt1dFactors, stringMask));
SAME(offsetof(line_factors, substring_mask), offsetof(cufftXt1dFactors, substringMask));
SAME(offsetof(line_factors, factor_mask), offsetof(cufftXt1dFactors, factor1Mask));
SAME(offsetof(line_factors, string_shift), offsetof(cufftXt1dFactors, stringShift));
SAME(offsetof(line_factors, substring_shift), offsetof(cufftXt1dFactors, substringShift));
SAME(offsetof(line_factors, factor_shift), offsetof(cufftXt1dFactors, factor1Shift));

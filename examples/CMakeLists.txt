add_executable(surefft-demo volume.c)
target_link_libraries(surefft-demo PRIVATE surefft m)

add_executable(surefft-minimal minimal.c)
target_link_libraries(surefft-minimal PRIVATE surefft)

if(TARGET surefft_mpi)
  add_executable(surefft-poisson poisson.c)
  target_link_libraries(surefft-poisson PRIVATE surefft_mpi m)
endif()

# Ordinary cuFFT programs, built wholly against NVIDIA's toolkit, to try with `surefft run`.
set(toolkit HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda)
find_path(SUREFFT_CUFFT_HEADERS cufftXt.h ${toolkit} PATH_SUFFIXES include)
find_library(SUREFFT_NVIDIA_CUFFT NAMES libcufft.so.12 libcufft.so.11 ${toolkit} PATH_SUFFIXES lib64 lib)
find_library(SUREFFT_CUDA_RUNTIME cudart ${toolkit} PATH_SUFFIXES lib64 lib)
if(SUREFFT_CUFFT_HEADERS AND SUREFFT_NVIDIA_CUFFT AND SUREFFT_CUDA_RUNTIME)
  foreach(name batches volume)
    add_executable(cufft-${name} cufft_${name}.c)
    target_include_directories(cufft-${name} SYSTEM PRIVATE ${SUREFFT_CUFFT_HEADERS})
    target_link_libraries(cufft-${name} PRIVATE ${SUREFFT_NVIDIA_CUFFT} ${SUREFFT_CUDA_RUNTIME} m)
  endforeach()
endif()

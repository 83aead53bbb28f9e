/* The benchmark's own kernels and memory, once bench_gpu is open. A function that returns false or
 * NULL has said why on the standard error. */
#ifndef BENCH_DEVICE_H
#define BENCH_DEVICE_H

#include <stdbool.h>
#include <surefft.h>

/* Compiles the kernels, which include one header. */
bool device_open(const surefft_device_info *info, const char *source, const char *header_name,
                 const char *header);

/* `result` is that of NVIDIA's function `name`, for which 0 is success. */
bool device_succeeded(int result, const char *name);

/* Blocks have 256 threads. `arguments` points to each of the kernel's. */
bool device_launch(const char *kernel, int64_t blocks, void **arguments);

void *device_allocate(size_t bytes);
void device_free(void *memory);
bool device_copy(void *to, const void *from, size_t bytes);
bool device_poison(void *memory, size_t bytes);
size_t device_free_bytes(void);

/* The median of `runs` runs after one to warm up, in milliseconds; NaN if one fails. */
double device_time(bool (*run)(void *subject), void *subject, int runs);

#endif

/* The text of a kernel: the device files, embedded in the library, and a short generated source. */
#ifndef SF_SOURCE_H
#define SF_SOURCE_H

#include "base/text.h"
#include "device/gpu/design.h"

#define SF_KERNEL_NAME "surefft_pass"

/* Made by cmake/embed.cmake. */
extern const int sf_device_file_count;
extern const char *const sf_device_file_names[];
extern const char *const sf_device_file_texts[];
extern const char sf_device_files_digest[];

/* A kernel with one argument struct, a grid of one dimension and dynamic shared memory. */
typedef struct {
    const char *name;
    /* Writes the source. These three identify the kernel: subjects are compared as bytes, and
     * decide the other fields too. */
    sf_printer *print;
    const void *subject;
    size_t subject_bytes;
    int threads, shared_bytes;
    int carve_out; /* as in sf_tile; -1 leaves it to the driver */
} sf_kernel_spec;

/* The kernel of a pass without hooks, or of a chain. It points to the design. */
sf_kernel_spec sf_source_spec(const sf_design *design);

/* The start of every source: the types `scalar` and `Complex`. */
void sf_source_print_scalar(FILE *out, int scalar_bytes);

/* The recipe's butterflies, and the struct `Pass`. */
void sf_source_print_pass(FILE *out, const sf_recipe *recipe);

/* The source of sf_source_spec. The caller frees it. */
surefft_status sf_source_create(const sf_design *design, char **source);

#endif

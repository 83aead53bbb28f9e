/* The text of a kernel: the device files, embedded in the library, and a short generated source. */
#ifndef SF_SOURCE_H
#define SF_SOURCE_H

#include "base/text.h"
#include "device/gpu/design.h"

/* The files that kernels include, which cmake/embed.cmake puts into the library. */
extern const int sf_device_file_count;
extern const char *const sf_device_file_names[];
extern const char *const sf_device_file_texts[];
extern const char sf_device_files_digest[];

/* A kernel with one argument struct, a grid of one dimension and dynamic shared memory. */
typedef struct {
    const char *name;
    /* `print` writes the source from the subject. These three fields identify the kernel: subjects
     * are compared as bytes, and decide the other fields too. */
    sf_printer *print;
    const void *subject;
    size_t subject_bytes;
    int threads, shared_bytes;
    int carve_out;  /* as in sf_tile; -1 leaves it to the driver */
    bool contracts; /* the compiler may make one instruction of any product and sum */
    bool has_callbacks;
    size_t lto_ir_bytes[2]; /* of the pieces to link with, which are the end of the subject */
} sf_kernel_spec;

/* Describes the kernel of a design that has no hooks. The result points to the design. */
sf_kernel_spec sf_source_spec(const sf_design *design);

/* Returns a stage's butterfly. On a convolution's way back, every input of a stage is live. */
sf_butterfly sf_source_butterfly(const sf_recipe *recipe, int stage);

/* Prints the start of every source, which defines the types `scalar` and `Complex`. */
void sf_source_print_scalar(FILE *out, int scalar_bytes);

/* Prints a recipe's butterflies, and the struct `Pass` with its constants. */
void sf_source_print_pass(FILE *out, const sf_recipe *recipe);

#endif

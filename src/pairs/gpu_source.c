/* The sources of the GPU's kernels for pairs, and a plan in words. */
#include "pairs/gpu.h"
#include "passes/program.h"

#include <string.h>

static const char *const names[SF_PAIR_KERNELS] = {
    "surefft_pairs_prepare", "surefft_pairs_weigh", "surefft_pairs_rescale", "surefft_pairs_matrix",
    "surefft_pairs_bins",    "surefft_pairs_pass",  "surefft_pairs_lines"};

static void print_source(FILE *out, const void *subject) {
    const sf_shape *shape = subject;
    sf_source_print_scalar(out, shape->scalar_bytes);
    if (shape->kernel == SF_PAIR_PASS) {
        sf_source_print_pass(out, &shape->recipe);
    }
    fputs("struct Shape {\n", out);
#define PRINT(name) fprintf(out, "    static constexpr unsigned " #name " = %d;\n", shape->name);
    SF_SHAPE_CONSTANTS(PRINT)
#undef PRINT
    fprintf(out, "};\n#include \"pairs/kernels/%s.cuh\"\n",
            names[shape->kernel] + strlen("surefft_pairs_"));
}

sf_kernel_spec sf_shape_spec(const sf_shape *shape) {
    return (sf_kernel_spec){
        .name = names[shape->kernel],
        .print = print_source,
        .subject = shape,
        .subject_bytes = sizeof *shape,
        .threads = shape->threads,
        .shared_bytes = shape->shared_bytes,
        .carve_out = shape->kernel == SF_PAIR_PASS ? shape->recipe.tile.carve_out : -1,
    };
}

void sf_pairs_gpu_print(FILE *out, const sf_pairs_gpu *gpu) {
    const sf_shape *matrix = &gpu->shape[SF_MATRIX];
    const bool in_time = sf_pairs_in_time(gpu->pairs);
    fprintf(out, "for each patch of %d×%d pairs:\n", gpu->rows, gpu->columns);
    if (sf_gpu_uses(gpu, SF_MATRIX)) {
        fprintf(out, "  a matrix product fills the tile, in blocks of %d×%d pairs and %d bins\n",
                sf_matrix_rows(matrix), sf_matrix_columns(matrix), matrix->bins);
    }
    if (sf_gpu_uses(gpu, SF_BINS)) {
        fputs(in_time                         ? "  products fill the tile\n"
              : gpu->shape[SF_BINS].from_tile ? "  one kernel makes rows of it\n"
                                              : "  one kernel multiplies and makes the rows\n",
              out);
    }
    if (sf_gpu_uses(gpu, SF_PAIR_PASS)) {
        fprintf(out, "  one kernel %stransforms back and makes the rows: ",
                gpu->shape[SF_PAIR_PASS].from_tile ? "" : "multiplies, ");
        sf_recipe_print(out, &gpu->pass.recipe);
        fputc('\n', out);
    }
    if (sf_gpu_uses(gpu, SF_LINES_OF_TILE)) {
        fputs("  several passes transform it back, and one kernel makes the rows\n", out);
    }
}

/* The sources of the GPU's kernels for pairs, and a plan in words. */
#include "pairs/gpu.h"

#include <string.h>

/* Each name ends with that of the kernel's file. */
static const char *const names[SF_PAIRS_KERNELS] = {
    "surefft_pairs_windows", "surefft_pairs_windows", "surefft_pairs_windows",
    "surefft_pairs_matrix",  "surefft_pairs_bins",    "surefft_pairs_pass",
    "surefft_pairs_lines",   "surefft_pairs_counts"};

static void print_source(FILE *out, const void *subject) {
    const sf_pairs_variant *variant = subject;
    sf_source_print_scalar(out, variant->scalar_bytes);
    if (variant->kernel == SF_PAIRS_PASS) {
        sf_source_print_pass(out, &variant->recipe);
    }
    fputs("struct Variant {\n", out);
#define PRINT(name) fprintf(out, "    static constexpr unsigned " #name " = %d;\n", variant->name);
    SF_VARIANT_CONSTANTS(PRINT)
#undef PRINT
    fprintf(out, "};\n#include \"pairs/kernels/%s.cuh\"\n",
            names[variant->kernel] + strlen("surefft_pairs_"));
}

sf_kernel_spec sf_pairs_variant_spec(const sf_pairs_variant *variant) {
    return (sf_kernel_spec){
        .name = names[variant->kernel],
        .print = print_source,
        .subject = variant,
        .subject_bytes = sizeof *variant,
        .threads = variant->threads,
        .shared_bytes = variant->shared_bytes,
        .carve_out = variant->kernel == SF_PAIRS_PASS ? variant->recipe.tile.carve_out : -1,
        .contracts = true,
    };
}

void sf_pairs_gpu_print(FILE *out, const sf_pairs_node *node) {
    const sf_pairs_gpu *gpu = (const sf_pairs_gpu *)node;
    const sf_pairs_variant *matrix = &gpu->variant[SF_MATRIX];
    const bool in_time = sf_pairs_in_time(node->pairs);
    fprintf(out, "for each patch of %d×%d pairs:\n", node->rows, node->columns);
    if (sf_pairs_uses(gpu, SF_MATRIX)) {
        fprintf(out, "  a matrix product sums the windows, in blocks of %d×%d pairs and %d bins\n",
                sf_matrix_rows(matrix), sf_matrix_columns(matrix), matrix->bins);
    }
    if (sf_pairs_uses(gpu, SF_BINS)) {
        fputs(in_time ? "  one kernel sums the products\n"
              : gpu->variant[SF_BINS].reads_products
                  ? "  one kernel makes rows of the sums\n"
                  : "  one kernel multiplies and makes the rows\n",
              out);
    }
    if (sf_pairs_uses(gpu, SF_PAIRS_PASS)) {
        fprintf(out, "  one kernel %stransforms back and makes the rows: ",
                gpu->variant[SF_PAIRS_PASS].reads_products ? "" : "multiplies, ");
        sf_recipe_print(out, &gpu->pass.recipe);
        fputc('\n', out);
    }
    if (sf_pairs_uses(gpu, SF_LONG_LINES)) {
        fputs("  several passes transform the sums back, and one kernel makes the rows\n", out);
    }
}

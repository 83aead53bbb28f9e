/* Run by the build: writes the CPU's butterflies to the file that is its argument. */
#include "butterfly/butterfly.h"
#include "device/cpu/recipe.h"

static void print_function(FILE *out, int radix) {
    fprintf(out, "SF_INLINE void butterfly_%d(const flow *io, int radix, const number *matrix) {\n",
            radix);
    fputs("    (void)radix, (void)matrix;\n", out);
    sf_butterfly_print_streamed(out, radix);
    fputs("}\n", out);
}

int main(int argc, char **argv) {
    FILE *out = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!out) {
        perror("cannot write the butterflies");
        return 1;
    }
#define PRINT(radix) print_function(out, radix);
    SF_CPU_RADICES(PRINT)
    return fclose(out) != 0;
}

/* Run by the build: writes the CPU's butterflies to the files that are its arguments. The first
 * gets those for real and imaginary parts apart, and the second the interleaved ones. */
#include "butterfly/butterfly.h"
#include "device/cpu/recipe.h"

static void print_apart(FILE *out, int radix) {
    fprintf(out,
            "SF_INLINE void butterfly_%d(stage_kind kind, const flow *io, int radix,\n"
            "                            const number *matrix) {\n",
            radix);
    fputs("    (void)radix, (void)matrix;\n", out);
    sf_butterfly_print_streamed(out, radix, false);
    fputs("}\n", out);
}

static void print_interleaved(FILE *out, int radix) {
    fprintf(out, "SF_INLINE void butterfly_%d(stage_kind kind, flow *io) {\n", radix);
    sf_butterfly_print_streamed(out, radix, true);
    fputs("}\n", out);
}

int main(int argc, char **argv) {
    FILE *apart = argc == 3 ? fopen(argv[1], "w") : NULL;
    FILE *interleaved = apart ? fopen(argv[2], "w") : NULL;
    if (!interleaved) {
        perror("cannot write the butterflies");
        return 1;
    }
#define PRINT_APART(radix) print_apart(apart, radix);
#define PRINT_INTERLEAVED(radix) print_interleaved(interleaved, radix);
    SF_CPU_RADICES(PRINT_APART)
    SF_CPU_INTERLEAVED_RADICES(PRINT_INTERLEAVED)
    return (fclose(apart) | fclose(interleaved)) != 0;
}

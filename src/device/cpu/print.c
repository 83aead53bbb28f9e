/* A CPU's recipe in words. */
#include "device/cpu/plan.h"

#include "base/text.h"

static void print_line(FILE *out, const sf_cpu_recipe *recipe, int index, int scalar_bytes) {
    const sf_cpu_line *chosen = &recipe->line[index];
    const int lines = chosen->width * recipe->lanes;
    const sf_tile tile = {.lines = lines, .bytes = lines * chosen->footprint * 2 * scalar_bytes};
    sf_recipe_print(out, &(sf_recipe){.line = chosen->line, .tile = tile});
}

static void print_interleaved(FILE *out, const sf_cpu_interleaved *recipe) {
    fputs(recipe->stage_count > 0 ? "interleaved: radices " : "interleaved: one butterfly", out);
    for (int s = 0; s < recipe->stage_count; s++) {
        sf_print(out, "%s%d", s > 0 ? "·" : "", (int)recipe->stage[0][s].radix);
    }
    fputs(recipe->summed ? ", the first by sums" : "", out);
}

static void print_stages(FILE *out, const sf_cpu_recipe *recipe, int scalar_bytes) {
    if (recipe->kernel == SF_CPU_MEMBERS) {
        sf_print(out, "transposed %d at a time: ", recipe->members.group);
    }
    if (recipe->fold.method != SF_DIRECT) {
        sf_print(out, "%s by %d points, ", recipe->fold.method == SF_RADER ? "Rader" : "Bluestein",
                 recipe->fold.padded);
    }
    if (recipe->kernel == SF_CPU_FOLDED) {
        sf_print(out, "folded to %d×%d%s: ", recipe->line[0].line.length,
                 recipe->line[1].line.length, recipe->fold.team ? " for all threads" : "");
    }
    print_line(out, recipe, 0, scalar_bytes);
    if (recipe->kernel == SF_CPU_FOLDED) {
        fputs("; then ", out);
        print_line(out, recipe, 1, scalar_bytes);
    }
}

void sf_cpu_print_recipe(FILE *out, const sf_pass *pass) {
    const sf_cpu_recipe *recipe = sf_cpu_recipe_of(pass);
    if (recipe->buffer.lines > 0) {
        sf_print(out, "buffered %d at a time: ", recipe->buffer.lines);
    }
    if (recipe->kernel == SF_CPU_DENSE) {
        sf_print(out, "a matrix of %d×%d, %s lines", recipe->dense.outputs, recipe->dense.inputs,
                 recipe->dense.across ? "across" : "along");
    } else if (recipe->kernel == SF_CPU_INTERLEAVED) {
        print_interleaved(out, &recipe->interleaved);
    } else {
        print_stages(out, recipe, pass->recipe.pattern.scalar_bytes);
    }
    sf_print(out, "; %d lanes", recipe->lanes);
}

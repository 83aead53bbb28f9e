/* Prints a recipe as the constants and butterflies that src/cuda/kernels/ is compiled with. */
#include "cuda/source.h"

#include "base/integers.h"
#include "plan/model.h"

/* Only the first stage, and the first of Bluestein's, can have points that are known to be zero. */
static sf_butterfly butterfly_of(const sf_recipe *recipe, int stage) {
    const sf_line *line = &recipe->line;
    const bool splits = stage < line->split_count;
    sf_butterfly butterfly = {line->radix[stage], line->radix[stage], false};
    if (splits ? stage == 0 : stage == line->split_count && line->method == SF_BLUESTEIN) {
        const int inputs = splits ? line->inputs : sf_line_rough_inputs(line);
        butterfly.live = (int)sf_divide_up(inputs, sf_line_span(line, stage));
    }
    const sf_end *load = &recipe->pattern.end[SF_LOAD];
    butterfly.real = splits && stage == 0 && load->form == SF_REAL && !load->factors;
    return butterfly;
}

static void print_butterflies(FILE *out, const sf_recipe *recipe) {
    sf_butterfly used[2 * SF_MAX_STAGES];
    int count = 0;
    for (int stage = 0; stage < recipe->line.stage_count; stage++) {
        used[count++] = butterfly_of(recipe, stage);
        if (stage >= recipe->line.split_count) {
            used[count++] =
                (sf_butterfly){recipe->line.radix[stage], recipe->line.radix[stage], false};
        }
    }
    for (const sf_butterfly *b = used; b < used + count; b++) {
        const sf_butterfly *first = used;
        while (first->radix != b->radix || first->live != b->live || first->real != b->real) {
            first++;
        }
        if (first == b) {
            fprintf(out, "template <> inline void butterfly<%d, %d, %s>(Complex (&v)[%d]) {\n",
                    b->radix, b->live, b->real ? "true" : "false", b->radix);
            sf_butterfly_print(out, *b);
            fputs("}\n", out);
        }
    }
}

static void print_constant(FILE *out, const char *name, int value) {
    fprintf(out, "    static constexpr unsigned %s = %d;\n", name, value);
}

static void print_end(FILE *out, const sf_recipe *recipe, int end) {
    const sf_end *shape = &recipe->pattern.end[end];
    fprintf(out, "struct %s {\n", end == SF_LOAD ? "Load" : "Store");
    print_constant(out, "end", end);
    print_constant(out, "form", (int)shape->form);
    print_constant(out, "points", shape->points);
    print_constant(out, "indexed", shape->indexed);
    print_constant(out, "factors", shape->factors);
    print_constant(out, "interleaved", shape->interleaved);
    print_constant(out, "contiguous", shape->contiguous);
    print_constant(out, "across", shape->across);
    print_constant(out, "hook", (int)shape->hook);
    print_constant(out, "staged", recipe->tile.staged[end]);
    fputs("};\n", out);
}

static void print_stages(FILE *out, const sf_recipe *recipe) {
    static const char *const names[] = {"radix", "span", "pitch", "gap", "live"};
    const sf_line *line = &recipe->line;
    for (int row = 0; row < SF_COUNT(names); row++) {
        fprintf(out, "    static constexpr unsigned %s[] = {", names[row]);
        for (int stage = 0; stage < line->stage_count; stage++) {
            const int values[] = {line->radix[stage], sf_line_span(line, stage),
                                  sf_line_pitch(line, stage), line->gap[stage],
                                  butterfly_of(recipe, stage).live};
            fprintf(out, "%d, ", values[row]);
        }
        fputs("};\n", out);
    }
}

static void print_pass(FILE *out, const sf_recipe *recipe) {
    const sf_pattern *pattern = &recipe->pattern;
    const sf_line *line = &recipe->line;
    const sf_tile *tile = &recipe->tile;
    fputs("struct Pass {\n    using Hooks = NoHooks;\n", out);
    print_end(out, recipe, SF_LOAD);
    print_end(out, recipe, SF_STORE);
    print_constant(out, "twiddled", pattern->twiddled);
    print_constant(out, "located", pattern->located);
    print_constant(out, "across", pattern->end[SF_LOAD].across || pattern->end[SF_STORE].across);
    print_constant(out, "real_input", butterfly_of(recipe, 0).real);
    print_constant(out, "length", line->length);
    print_constant(out, "method", (int)line->method);
    print_constant(out, "rough", line->rough);
    print_constant(out, "rough_inputs", sf_line_rough_inputs(line));
    print_constant(out, "rough_outputs", sf_line_rough_outputs(line));
    print_constant(out, "padded", line->padded);
    print_constant(out, "sub_lines", line->length / line->rough);
    print_constant(out, "split_count", line->split_count);
    print_constant(out, "stage_count", line->stage_count);
    print_stages(out, recipe);
    print_constant(out, "lines", tile->lines);
    print_constant(out, "line_pitch", tile->pitch);
    print_constant(out, "places", sf_recipe_shared_places(recipe));
    print_constant(out, "threads", tile->threads);
    print_constant(out, "blocks", tile->blocks);
    print_constant(out, "prefetch", tile->prefetch);
    print_constant(out, "burst", tile->burst);
    fputs("};\n", out);
}

void sf_source_print_scalar(FILE *out, int scalar_bytes) {
    fprintf(out, "using scalar = %s;\n", scalar_bytes == 4 ? "float" : "double");
    fputs("#include \"cuda/kernels/complex.cuh\"\n", out);
}

void sf_source_print_pass(FILE *out, const sf_recipe *recipe) {
    fputs("#include \"cuda/kernels/extension.cuh\"\n", out);
    print_butterflies(out, recipe);
    print_pass(out, recipe);
}

static void print_source(FILE *out, const void *subject) {
    const sf_recipe *recipe = subject;
    sf_source_print_scalar(out, recipe->pattern.scalar_bytes);
    sf_source_print_pass(out, recipe);
    fputs("#include \"cuda/kernels/kernel.cuh\"\n", out);
}

sf_kernel_spec sf_source_spec(const sf_recipe *recipe) {
    return (sf_kernel_spec){.name = SF_KERNEL_NAME,
                            .print = print_source,
                            .subject = recipe,
                            .subject_bytes = sizeof *recipe,
                            .threads = recipe->tile.threads,
                            .shared_bytes = recipe->tile.bytes,
                            .carve_out = recipe->tile.carve_out};
}

surefft_status sf_source_create(const sf_recipe *recipe, char **source) {
    return sf_text_create(print_source, recipe, source);
}

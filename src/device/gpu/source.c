/* Prints a recipe as the constants and butterflies that the files of kernels/ are compiled with. */
#include "device/gpu/source.h"

#include "base/integers.h"
#include "device/gpu/model.h"

#include <inttypes.h>

/* Only the first stage, and the first of Bluestein's, can have points that are known to be zero. */
sf_butterfly sf_source_butterfly(const sf_recipe *recipe, int stage) {
    const sf_line *line = &recipe->line;
    const bool splits = stage < line->split_count;
    sf_butterfly butterfly = {line->radix[stage], line->radix[stage], false};
    if (splits ? stage == 0 : stage == line->split_count && line->method == SF_BLUESTEIN) {
        const int inputs = splits ? line->inputs : sf_line_rough_inputs(line);
        butterfly.live = (int)sf_divide_up(inputs, sf_line_span(line, stage));
    }
    const sf_end *load = &recipe->pattern.end[SF_LOAD];
    butterfly.real = splits && stage == 0 && load->form == SF_REAL && !load->factors;
    if (recipe->tile.two_threads && stage == line->stage_count - 1) {
        butterfly = (sf_butterfly){butterfly.radix, butterfly.radix, true};
    }
    return butterfly;
}

static void print_butterflies(FILE *out, const sf_recipe *recipes, int recipe_count) {
    sf_butterfly used[2 * SF_MAX_STAGES * SF_MAX_CHAIN];
    int count = 0;
    for (const sf_recipe *recipe = recipes; recipe < recipes + recipe_count; recipe++) {
        for (int stage = 0; stage < recipe->line.stage_count; stage++) {
            used[count++] = sf_source_butterfly(recipe, stage);
            if (stage >= recipe->line.split_count) {
                used[count++] =
                    (sf_butterfly){recipe->line.radix[stage], recipe->line.radix[stage], false};
            }
        }
    }
    for (const sf_butterfly *b = used; b < used + count; b++) {
        const sf_butterfly *first = used;
        while (!sf_butterflies_are_same(*first, *b)) {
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

static void print_map(FILE *out, const sf_pattern *pattern, const sf_end *spec) {
    const sf_map *map = &spec->map;
    const bool int_indices = pattern->int_indices && sf_map_fits_int(map);
    fprintf(out, "    using Index = %s;\n", int_indices ? "int" : "long long");
    print_constant(out, "open", map->open);
    print_constant(out, "storage", (int)map->storage);
    print_constant(out, "weighting", (int)map->weighting);
    print_constant(out, "reduction", (int)map->reduction);
    print_constant(out, "reals", map->reals);
    print_constant(out, "gate", (int)map->gate);
    print_constant(out, "gate_storage", (int)map->gate_storage);
    print_constant(out, "one_row", map->one_row);
    print_constant(out, "spacing", map->spacing);
    fprintf(out, "    static constexpr long long samples = %" PRId64 ", lead = %" PRId64 ";\n",
            map->samples, map->lead);
    fputs("    static constexpr sf_indexing_arguments indexing[] = {", out);
    for (const sf_indexing *c = map->part; c < map->part + 2; c++) {
        fprintf(out, "{%" PRId64 ", {%" PRId64 ", %" PRId64 "}, {%d, %d}, {%d, %d}}, ", c->split,
                c->start[0], c->start[1], c->slope[0], c->slope[1], c->negated[0], c->negated[1]);
    }
    fputs("};\n", out);
}

static void print_end(FILE *out, const sf_recipe *recipe, int end) {
    const sf_end *spec = &recipe->pattern.end[end];
    fprintf(out, "struct %s {\n", end == SF_LOAD ? "Load" : "Store");
    print_constant(out, "end", end);
    print_constant(out, "form", (int)spec->form);
    print_constant(out, "points", spec->points);
    print_constant(out, "pairs", sf_pattern_stored_pairs(&recipe->pattern, end));
    print_constant(out, "indexed", spec->indexed);
    print_constant(out, "factors", spec->factors);
    print_constant(out, "interleaved", spec->interleaved);
    print_constant(out, "medium", (int)spec->medium);
    print_constant(out, "spent", spec->spent);
    print_constant(out, "swap", spec->swap);
    print_constant(out, "plain", spec->plain);
    print_constant(out, "aligned", spec->aligned);
    print_constant(out, "clears", spec->clears);
    print_constant(out, "called", sf_is_called(spec->map.storage));
    print_constant(out, "complete", spec->map.complete);
    print_constant(out, "mapped", spec->map.on);
    print_constant(out, "may_map", spec->map.on);
    if (spec->map.on) {
        print_map(out, &recipe->pattern, spec);
    }
    const long long scalar = sf_end_scalar_bytes(&recipe->pattern, end);
    fprintf(out,
            "    static constexpr long long stride = %lld, imaginary = %lld, partner = %lld, "
            "mirror = %lld, gate_pitch = %lld;\n",
            spec->stride * scalar, spec->imaginary * scalar, spec->partner * scalar,
            spec->mirror * scalar,
            (long long)spec->gate_pitch * sf_gate_scalar_bytes(&recipe->pattern, end));
    print_constant(out, "across", spec->across);
    print_constant(out, "hook", (int)spec->hook);
    print_constant(out, "separate", recipe->tile.separate[end]);
    print_constant(out, "slab_points", recipe->tile.slab_points[end]);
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
                                  sf_source_butterfly(recipe, stage).live};
            fprintf(out, "%d, ", values[row]);
        }
        fputs("};\n", out);
    }
}

static void print_loops(FILE *out, const sf_pattern *pattern) {
    const long long loaded = sf_end_scalar_bytes(pattern, SF_LOAD);
    const long long stored = sf_end_scalar_bytes(pattern, SF_STORE);
    int lines = 1;
    fputs("    static constexpr sf_loop_arguments loop[] = {", out);
    for (const sf_fixed_loop *loop = pattern->loop; loop <= pattern->loop + pattern->fixed_loops;
         loop++) {
        fprintf(out, "{%d, {%lld, %lld}, %d, %d, {%lld, %lld}}, ", loop->length,
                loop->stride[SF_LOAD] * loaded, loop->stride[SF_STORE] * stored, loop->weight,
                loop->filter,
                loop->gate[SF_LOAD] * (long long)sf_gate_scalar_bytes(pattern, SF_LOAD),
                loop->gate[SF_STORE] * (long long)sf_gate_scalar_bytes(pattern, SF_STORE));
        lines *= loop->length > 0 ? loop->length : 1;
    }
    fputs("};\n", out);
    fprintf(out, "    static constexpr int fixed_loops = %d, paired_loop = %d;\n",
            pattern->fixed_loops, pattern->paired_loop);
    print_constant(out, "fixed_lines", lines);
    print_constant(out, "bundle", (int)sf_max(1, pattern->bundle));
    print_constant(out, "odd_rows", pattern->odd_rows);
    print_constant(out, "located", pattern->located);
}

/* The struct's body. */
static void print_pass(FILE *out, const sf_recipe *recipe) {
    const sf_pattern *pattern = &recipe->pattern;
    const sf_line *line = &recipe->line;
    const sf_tile *tile = &recipe->tile;
    fputs("{\n    using Hooks = NoHooks;\n", out);
    print_end(out, recipe, SF_LOAD);
    print_end(out, recipe, SF_STORE);
    print_loops(out, pattern);
    print_constant(out, "twiddled", pattern->twiddled);
    print_constant(out, "may_twiddle", pattern->twiddled);
    print_constant(out, "product", (int)pattern->product);
    print_constant(out, "mirrors", pattern->mirrors);
    print_constant(out, "multiplies_across", sf_pattern_multiplies_across(pattern));
    print_constant(out, "pairs_butterflies", sf_recipe_pairs_butterflies(recipe));
    print_constant(out, "unpacks", pattern->unpacks);
    fprintf(out, "    static constexpr long long bin_stride = %" PRId64 ";\n", pattern->bin_stride);
    print_constant(out, "twiddle_split", tile->twiddle_split);
    print_constant(out, "twiddle_places", tile->lines * sf_recipe_twiddle_places(recipe));
    print_constant(out, "int_indices", pattern->int_indices);
    print_constant(out, "real_digit", pattern->real_digit);
    print_constant(out, "across", pattern->end[SF_LOAD].across || pattern->end[SF_STORE].across);
    print_constant(out, "real_input", sf_source_butterfly(recipe, 0).real);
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
    const int sections = sf_tile_sections(tile);
    print_constant(out, "sections", sections);
    print_constant(out, "line_pitch", sections > 1 ? 1 : tile->pitch);
    print_constant(out, "slot_pitch", sections > 1 ? tile->lines : 1);
    print_constant(out, "places", sf_recipe_shared_places(recipe));
    print_constant(out, "threads", tile->threads);
    print_constant(out, "blocks", tile->blocks);
    print_constant(out, "cluster", tile->cluster);
    print_constant(out, "slab_bytes", tile->slab_bytes);
    print_constant(out, "prefetch", tile->prefetch);
    print_constant(out, "prefetch_bytes", tile->prefetch_bytes);
    print_constant(out, "prefetch_first", tile->prefetch_first);
    print_constant(out, "outgrows_cache", tile->outgrows_cache);
    print_constant(out, "two_threads", tile->two_threads);
    print_constant(out, "unrolled", sf_recipe_unrolled(recipe));
    print_constant(out, "burst", tile->burst);
    fputs("};\n", out);
}

void sf_source_print_scalar(FILE *out, int scalar_bytes) {
    fprintf(out, "using scalar = %s;\n", scalar_bytes == 4 ? "float" : "double");
    fputs("#include \"device/gpu/kernels/complex.cuh\"\n", out);
}

void sf_source_print_pass(FILE *out, const sf_recipe *recipe) {
    fputs("#include \"device/gpu/kernels/extension.cuh\"\n", out);
    print_butterflies(out, recipe, 1);
    fputs("struct Pass ", out);
    print_pass(out, recipe);
}

static void print_chain(FILE *out, const sf_design *design) {
    fputs("#include \"device/gpu/kernels/extension.cuh\"\n", out);
    print_butterflies(out, design->recipe, design->count);
    fputs("template <int> struct Link;\n", out);
    for (int i = 0; i < design->count; i++) {
        fprintf(out, "template <> struct Link<%d> ", i);
        print_pass(out, &design->recipe[i]);
    }
    fputs("struct Chain {\n", out);
    print_constant(out, "count", design->count);
    print_constant(out, "tile_places",
                   design->tile_bytes / 2 / design->recipe->pattern.scalar_bytes);
    fputs("    static constexpr unsigned group_lines[] = {", out);
    for (int i = 0; i < design->count; i++) {
        fprintf(out, "%d, ", design->group_units * design->unit_lines[i]);
    }
    fputs("};\n};\n", out);
}

static void print_source(FILE *out, const void *subject) {
    const sf_design *design = subject;
    const int cluster = design->recipe->tile.cluster;
    if (!design->recipe->pattern.located) {
        fputs("#define SF_KEPT_LOOPS 1\n", out);
    }
    /* A lone block needs no cluster, and so runs on any GPU. */
    if (cluster > 1) {
        fprintf(out, "#define SF_CLUSTER __cluster_dims__(%d, 1, 1)\n", cluster);
    }
    sf_source_print_scalar(out, design->recipe->pattern.scalar_bytes);
    if (design->count == 1) {
        sf_source_print_pass(out, design->recipe);
        fputs("#include \"device/gpu/kernels/kernel.cuh\"\n", out);
    } else if (cluster > 0) {
        print_chain(out, design);
        fputs("#include \"device/gpu/kernels/cluster_chain.cuh\"\n", out);
    } else {
        print_chain(out, design);
        fprintf(out, "#include \"device/gpu/kernels/%s_chain.cuh\"\n",
                design->medium == SF_SHARED ? "shared" : "cache");
    }
}

sf_kernel_spec sf_source_spec(const sf_design *design) {
    return (sf_kernel_spec){.name = "surefft_pass",
                            .print = print_source,
                            .subject = design,
                            .subject_bytes = offsetof(sf_design, workload),
                            .threads = design->recipe->tile.threads,
                            .shared_bytes = design->bytes,
                            .carve_out = design->carve_out};
}

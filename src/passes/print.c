/* A program in words. */
#include "base/text.h"
#include "passes/planner.h"

#include <inttypes.h>

static void print_spaces(FILE *out, int count) {
    for (int i = 0; i < count; i++) {
        fputc(' ', out);
    }
}

static void print_radices(FILE *out, const sf_line *line, int first, int end) {
    for (int stage = first; stage < end; stage++) {
        sf_print(out, "%s%d", stage > first ? "·" : "", line->radix[stage]);
    }
}

void sf_recipe_print(FILE *out, const sf_recipe *recipe) {
    const sf_line *line = &recipe->line;
    const sf_tile *tile = &recipe->tile;
    fputs(line->split_count > 0 ? "radices " : "", out);
    print_radices(out, line, 0, line->split_count);
    if (line->method == SF_CYCLIC) {
        fputs("convolution by ", out);
        print_radices(out, line, 0, line->stage_count);
    } else if (line->method != SF_DIRECT) {
        sf_print(out, "%s%s for %d by ", line->split_count > 0 ? ", then " : "",
                 line->method == SF_RADER ? "Rader" : "Bluestein", line->rough);
        print_radices(out, line, line->split_count, line->stage_count);
    }
    sf_print(out, "; tiles of %d lines, %d bytes", tile->lines, tile->bytes);
    if (sf_tile_sections(tile) > 1) {
        sf_print(out, " in each of %d blocks", sf_tile_sections(tile));
    }
    if (tile->threads > 0) {
        sf_print(out, ", %d threads, %d resident%s%s%s%s", tile->threads, tile->blocks,
                 tile->prefetch || tile->prefetch_bytes ? ", prefetch" : "",
                 tile->two_threads ? ", halved" : "",
                 tile->separate[SF_LOAD] ? ", staged load" : "",
                 tile->separate[SF_STORE] ? ", staged store" : "");
    }
}

static void print_map(FILE *out, const sf_pass *pass, int end) {
    static const char *const weightings[] = {"", ", windowed", ", turned", ", times the spectrum"};
    static const char *const reductions[] = {"", ", power", ", magnitude"};
    static const char *const storages[] = {"", ", f16", ", bf16", ", by the callback"};
    const sf_pattern *pattern = &pass->recipe.pattern;
    const sf_end *spec = &pattern->end[end];
    const sf_map *map = &spec->map;
    if (map->on) {
        sf_print(out, ", mapped to %" PRId64 " samples%s%s%s%s", pass->port[end].samples,
                 map->gate ? ", gated" : "", weightings[map->weighting], reductions[map->reduction],
                 storages[sf_min(map->storage, SF_CALLED)]);
    } else if (sf_end_is_shortened(pattern, end)) {
        sf_print(out, ", the first %d points", spec->points);
    }
}

static void print_end(FILE *out, const sf_pass *pass, int end) {
    static const char *const arrays[SF_ARRAYS] = {
        [SF_INPUT_COPY] = "copy of the input",
        [SF_INPUT] = "input",
        [SF_OUTPUT] = "output",
        [SF_TAPS] = "filter",
        [SF_STAGING] = "staging",
        [SF_OUTPUT_TAIL] = "end of the output",
        [SF_LINES] = "scratch",
        [SF_TABLES] = "tables",
        [SF_BLOCK_MEMORY] = "shared memory",
        [SF_FILTER_SPECTRA] = "filters' spectra",
        [SF_SIGNAL_SPECTRA] = "signals' spectra",
        [SF_SUMS] = "sums",
    };
    static const char *const forms[] = {
        [SF_COMPLEX] = "",
        [SF_REAL] = ", real",
        [SF_TWO_REALS] = ", two real rows",
        [SF_PACKED] = ", spectrum of a packed real row",
        [SF_TWO_SPECTRA] = ", spectra of two real rows",
        [SF_ONE_SIDED] = ", half spectrum",
        [SF_MIRRORED] = ", mirrored half spectrum",
    };
    const sf_end *spec = &pass->recipe.pattern.end[end];
    sf_print(out, "%s (%s%s%s%s%s", arrays[pass->port[end].array],
             spec->across ? "across lines" : "along lines", forms[spec->form],
             end == SF_STORE && pass->recipe.pattern.twiddled ? ", twiddled" : "",
             spec->factors ? ", multiplied" : "", spec->swap ? ", digits swapped" : "");
    print_map(out, pass, end);
    fputc(')', out);
}

static void print_pass(FILE *out, const sf_planner *planner, const sf_pass *pass, int indent) {
    if (pass->axis < 0) {
        fputs("copy: ", out);
    } else {
        sf_print(out, "axis %d, lines of %d: ", pass->axis, pass->recipe.pattern.length);
    }
    print_end(out, pass, SF_LOAD);
    const sf_pattern *pattern = &pass->recipe.pattern;
    fputs(pattern->product && pattern->filtered ? " -> times the spectrum, and back -> " : " -> ",
          out);
    print_end(out, pass, SF_STORE);
    fputc('\n', out);
    print_spaces(out, indent + 4);
    planner->print_recipe(out, pass);
    fputc('\n', out);
}

static void print_chain(FILE *out, const sf_step *step) {
    const int cluster = step[1].pass.recipe.tile.cluster;
    if (cluster > 0) {
        sf_print(out, "chained through shared memory, in clusters of %d:\n", cluster);
    } else {
        sf_print(out, "chained through %s, in groups of %u:\n",
                 step->chain.medium == SF_SHARED ? "shared memory" : "the cache",
                 step->chain.arguments.group_units);
    }
}

static void print_steps(FILE *out, const sf_planner *planner, const sf_step *steps, int first,
                        int end, int indent) {
    for (int index = first; index < end;) {
        const sf_step *step = &steps[index++];
        print_spaces(out, indent);
        if (step->kind == SF_CHAIN) {
            print_chain(out, step);
            print_steps(out, planner, steps, index, index + step->chain.count, indent + 2);
            index += step->chain.count;
        } else if (step->kind == SF_REPEAT) {
            sf_print(out, "for every %" PRId64 " along axis %d", step->repeat.chunk,
                     step->repeat.axis);
            sf_print(out, step->repeat.first > 0 ? " from %" PRId64 " on:\n" : ":\n",
                     step->repeat.first);
            print_steps(out, planner, steps, index, step->repeat.end, indent + 2);
            index = step->repeat.end;
        } else {
            print_pass(out, planner, &step->pass, indent);
        }
    }
}

void sf_program_print(FILE *out, const sf_program *program, const sf_target *target) {
    const char *const names[SF_SCHEDULES] = {sf_direction_name(program->reads, SF_FORWARD),
                                             sf_direction_name(program->reads, SF_INVERSE),
                                             "once, while planning"};
    const int64_t scratch = (int64_t)sf_program_scratch_bytes(program);
    sf_print(out, "workspace: %" PRId64 " bytes (%" PRId64 " of tables, %" PRId64 " of scratch)\n",
             program->tables.bytes + scratch, program->tables.bytes, scratch);
    target->planner->print_program(out, program);
    for (int i = 0; i < SF_SCHEDULES; i++) {
        if (program->schedule[i].count > 0) {
            sf_print(out, "%s:\n", names[i]);
            print_steps(out, target->planner, program->schedule[i].step, 0,
                        program->schedule[i].count, 2);
        }
    }
}

/* The general kernel's view of a design: its description, its tile and its launches. */
#include "device/gpu/general.h"

#include "base/integers.h"
#include "base/status.h"
#include "device/gpu/model.h"

#include <string.h>

_Static_assert(sizeof(sf_general_arguments) <= 4096, "a kernel's arguments may take 4 KiB");
_Static_assert(SF_LINK_WORDS * 8 == offsetof(sf_arguments, loop[SF_FEW_LOOPS]),
               "a chain's passes keep all of their loops");

enum {
    /* A tile should have about this many butterflies of its largest radix. */
    WANTED_WORKERS = 128,
    /* Lines that lie side by side should together cover this many bytes. */
    WANTED_RUN_BYTES = 32,
    MOST_THREADS = 1024
};

static void print_source(FILE *out, const void *subject) {
    sf_source_print_scalar(out, *(const int *)subject);
    fputs("#include \"device/gpu/kernels/general.cuh\"\n", out);
}

sf_kernel_spec sf_general_spec(const sf_target *target, int scalar_bytes) {
    static const int precisions[] = {4, 8};
    return (sf_kernel_spec){.name = "surefft_general",
                            .print = print_source,
                            .subject = &precisions[scalar_bytes == 8],
                            .subject_bytes = sizeof *precisions,
                            .shared_bytes = target->block_shared_bytes,
                            .carve_out = -1};
}

/* Returns the places that a sub-line takes. The general kernel leaves no gaps, but Rader's point 0
 * has a place of its own. */
static int sub_line_places(const sf_line *line) {
    return line->padded + (line->method == SF_RADER);
}

static int64_t location_bytes(int64_t lines) {
    return sf_round_up(lines * (int64_t)sizeof(sf_location), 16);
}

/* Returns the bytes of a tile's locations and points. The points are shuffled in runs of 16, so
 * their last run must be whole. */
static int64_t tile_bytes(const sf_recipe *recipe, int64_t lines) {
    const sf_line *line = &recipe->line;
    const int64_t places = lines * (line->length / line->rough) * sub_line_places(line);
    return location_bytes(lines) + sf_round_up(places, 16) * 2 * recipe->pattern.scalar_bytes;
}

/* Returns the bytes in which a block keeps a chain's points between passes. In the general kernel a
 * slab lies beside the tile, and does not share its memory. */
static int64_t unit_bytes(const sf_recipe *recipe) {
    return sf_round_up(recipe->tile.besides + recipe->tile.slab_bytes, 16);
}

int64_t sf_general_least_bytes(const sf_recipe *recipe) {
    if (recipe->line.stage_count > SF_GENERAL_STAGES) {
        return INT64_MAX;
    }
    return unit_bytes(recipe) + tile_bytes(recipe, sf_max(1, recipe->pattern.bundle)) +
           (int64_t)SF_MOST_CELLS * recipe->pattern.scalar_bytes;
}

static sf_indexing_arguments describe_indexing(const sf_indexing *part) {
    return (sf_indexing_arguments){part->split,
                                   {part->start[0], part->start[1]},
                                   {(short)part->slope[0], (short)part->slope[1]},
                                   {(short)part->negated[0], (short)part->negated[1]}};
}

static sf_general_end describe_end(const sf_recipe *recipe, int which) {
    const sf_end *end = &recipe->pattern.end[which];
    const sf_map *map = &end->map;
    return (sf_general_end){
        .lead = map->lead,
        .indexing = {describe_indexing(&map->part[0]), describe_indexing(&map->part[1])},
        .points = (unsigned)end->points,
        .pairs = (unsigned)sf_pattern_stored_pairs(&recipe->pattern, which),
        .swap = (unsigned)end->swap,
        .form = (unsigned char)end->form,
        .indexed = end->indexed != 0,
        .factors = end->factors != 0,
        .interleaved = end->interleaved != 0,
        .plain = end->plain != 0,
        .across = end->across != 0,
        .mapped = map->on != 0,
        .clears = (unsigned char)end->clears,
        .storage = (unsigned char)map->storage,
        .weighting = (unsigned char)map->weighting,
        .reduction = (unsigned char)map->reduction,
        .gate = (unsigned char)map->gate,
        .gate_storage = (unsigned char)map->gate_storage,
        .one_row = map->one_row != 0,
        .spacing = (unsigned char)map->spacing,
        .in_block = end->medium == SF_SHARED,
        .slab_points = (unsigned short)recipe->tile.slab_points[which],
    };
}

static sf_general_pass describe_pass(const sf_recipe *recipe) {
    const sf_pattern *pattern = &recipe->pattern;
    const sf_line *line = &recipe->line;
    return (sf_general_pass){
        .end = {describe_end(recipe, SF_LOAD), describe_end(recipe, SF_STORE)},
        .bin_stride = pattern->bin_stride,
        .rough = sf_divisor_of((unsigned)line->rough),
        .padded = sf_divisor_of((unsigned)line->padded),
        .twiddle_split = sf_divisor_of((unsigned)sf_max(1, recipe->tile.twiddle_split)),
        .length = (unsigned)line->length,
        .sub_lines = (unsigned)(line->length / line->rough),
        .bundle = (unsigned)sf_max(1, pattern->bundle),
        .chirped = {(unsigned)sf_line_rough_inputs(line), (unsigned)sf_line_rough_outputs(line)},
        .method = (unsigned char)line->method,
        .split_count = (unsigned char)line->split_count,
        .stage_count = (unsigned char)line->stage_count,
        .twiddled = pattern->twiddled != 0,
        .product = (unsigned char)pattern->product,
        .mirrors = pattern->mirrors != 0,
        .unpacks = pattern->unpacks != 0,
        .two_threads = recipe->tile.two_threads != 0,
    };
}

/* What one stage asks of a block. */
typedef struct {
    int64_t butterflies; /* in each line */
    int64_t cell_bytes;  /* for each worker */
} demand;

static surefft_status describe_stage(const sf_recipe *recipe, int index, sf_bytecode *bytecode,
                                     sf_general_stage *stage, demand *asked) {
    const sf_line *line = &recipe->line;
    const bool splits = index < line->split_count;
    const int radix = line->radix[index];
    const int span = sf_line_span(line, index);
    stage->radix = sf_divisor_of((unsigned)radix);
    stage->span = sf_divisor_of((unsigned)span);
    stage->pitch = (unsigned short)(splits ? span / line->rough * sub_line_places(line) : span);
    *asked =
        (demand){line->length / line->rough * (splits ? line->rough : line->padded) / radix, 0};
    for (int back = 0; back <= !splits; back++) {
        const sf_butterfly whole = {radix, radix, false};
        sf_coded_butterfly coded;
        SF_TRY(
            sf_bytecode_add(bytecode, back ? whole : sf_source_butterfly(recipe, index), &coded));
        stage->code[back] = coded.code;
        asked->cell_bytes =
            sf_max(asked->cell_bytes, (int64_t)coded.cells * bytecode->scalar_bytes);
    }
    return SUREFFT_OK;
}

/* Doubles the lines while the tile has too few butterflies, or uses too little of what memory
 * delivers, and there is room for the workers' cells. */
static int64_t choose_lines(const sf_recipe *recipe, demand largest, int64_t room, int64_t most) {
    const sf_pattern *pattern = &recipe->pattern;
    const bool across = pattern->end[SF_LOAD].across || pattern->end[SF_STORE].across;
    const int64_t bundle = sf_max(1, pattern->bundle);
    int64_t lines = bundle;
    for (; lines < most; lines *= 2) {
        const bool narrow = across && lines / bundle * 2 * pattern->scalar_bytes < WANTED_RUN_BYTES;
        const int64_t workers = sf_min(2 * lines * largest.butterflies, 2 * WANTED_WORKERS);
        if ((!narrow && 4 * lines * largest.butterflies >= 3 * WANTED_WORKERS) ||
            tile_bytes(recipe, 2 * lines) + workers * largest.cell_bytes > room) {
            break;
        }
    }
    return lines;
}

/* Lays out shared memory for one pass, and grows the design's block to suit it. */
static void choose_tile(const sf_target *target, const sf_recipe *recipe, const demand *asked,
                        sf_general_pass *pass, sf_general_design *general) {
    demand largest = asked[0];
    for (int stage = 1; stage < pass->stage_count; stage++) {
        largest = asked[stage].cell_bytes > largest.cell_bytes ? asked[stage] : largest;
    }
    const int64_t before = unit_bytes(recipe);
    const int64_t room = target->block_shared_bytes - before;
    const int64_t lines =
        choose_lines(recipe, largest, room, pass->block_lines > 0 ? pass->block_lines : INT32_MAX);
    const int64_t workers = sf_min(sf_round_up(lines * largest.butterflies, 32), MOST_THREADS);
    const int64_t cell_bytes =
        sf_min(workers * largest.cell_bytes, room - tile_bytes(recipe, lines));
    pass->lines = (unsigned)lines;
    pass->block_lines = pass->block_lines > 0 ? pass->block_lines : pass->lines;
    pass->locations = (unsigned)before;
    pass->places = (unsigned)(before + location_bytes(lines));
    pass->cells = (unsigned)(before + tile_bytes(recipe, lines));
    for (int stage = 0; stage < pass->stage_count; stage++) {
        const int64_t fitting = sf_min(cell_bytes / asked[stage].cell_bytes, MOST_THREADS);
        pass->stage[stage].workers = (unsigned short)(fitting < 32 ? fitting : fitting / 32 * 32);
    }
    general->threads = (int)sf_max(general->threads, workers);
    general->bytes = (int)sf_max(general->bytes, pass->cells + cell_bytes);
}

surefft_status sf_general_describe(const sf_target *target, const sf_design *design,
                                   sf_bytecode *bytecode, sf_general_design *general) {
    memset(general, 0, sizeof *general);
    general->cluster = design->count > 1 ? (int)sf_max(1, design->recipe->tile.cluster) : 1;
    general->slab_bytes = design->recipe->tile.slab_bytes;
    for (int i = 0; i < design->count; i++) {
        const sf_recipe *recipe = &design->recipe[i];
        sf_general_pass *pass = &general->pass[i];
        *pass = describe_pass(recipe);
        demand asked[SF_MAX_STAGES] = {0};
        for (int stage = 0; stage < pass->stage_count; stage++) {
            SF_TRY(describe_stage(recipe, stage, bytecode, &pass->stage[stage], &asked[stage]));
        }
        if (design->medium == SF_SHARED) {
            pass->block_lines =
                (unsigned)(recipe->tile.cluster > 0 ? recipe->tile.lines
                                                    : design->group_units * design->unit_lines[i]);
        }
        choose_tile(target, recipe, asked, pass, general);
    }
    /* The ends use every thread, so the blocks that fit a multiprocessor should fill it. */
    const int blocks = target->shared_bytes / (general->bytes + target->reserved_shared_bytes);
    general->threads = (int)sf_max(general->threads, MOST_THREADS / sf_max(1, blocks) / 32 * 32);
    for (sf_general_pass *pass = general->pass; pass < general->pass + design->count; pass++) {
        for (sf_general_stage *stage = pass->stage; stage < pass->stage + SF_GENERAL_STAGES;
             stage++) {
            stage->workers = (unsigned short)sf_min(stage->workers, general->threads);
        }
    }
    return SUREFFT_OK;
}

/* Runs one pass of a design by itself, on its lines from `first_line` on. */
static surefft_status run_alone(const sf_general_design *general, int index, sf_arguments given,
                                sf_general_launcher *launch, void *context) {
    sf_general_arguments arguments = {.count = 1, .cluster = 1, .pass = {general->pass[index]}};
    const int64_t lines = general->pass[index].lines;
    while (given.first_line < given.line_count) {
        const int64_t blocks =
            sf_min(sf_divide_up(given.line_count - given.first_line, lines), INT32_MAX);
        memcpy(arguments.arguments, &given, sizeof given);
        SF_TRY(launch(context, general, blocks, &arguments));
        given.first_line += blocks * lines;
    }
    return SUREFFT_OK;
}

surefft_status sf_general_run_pass(const sf_general_design *general, const sf_arguments *arguments,
                                   sf_general_launcher *launch, void *context) {
    return run_alone(general, 0, *arguments, launch, context);
}

/* Returns how many lines one pass of a chain has in the groups before `group`. */
static int64_t lines_before(const sf_chain_arguments *chain, int link, int64_t group) {
    const int64_t units = (int64_t)(chain->groups - 1) * chain->group_units + chain->last_units;
    return sf_min(group * chain->group_units, units) * chain->link[link].unit_lines;
}

/* The passes of a chain through the cache are launched one after another, for as many groups as
 * its ring has slots. A pass's last loop goes over the units, so it simply runs on past its group.
 */
static surefft_status run_by_rings(const sf_general_design *general, int count,
                                   const sf_chain_run *run, sf_general_launcher *launch,
                                   void *context) {
    const sf_chain_arguments *chain = &run->chain;
    for (int64_t group = 0; group < chain->groups; group += chain->slots) {
        for (int i = 0; i < count; i++) {
            const sf_link_arguments *link = &chain->link[i];
            sf_arguments given = run->pass[i];
            given.first_line = lines_before(chain, i, group);
            given.line_count = lines_before(chain, i, group + chain->slots);
            for (int end = SF_LOAD; end <= SF_STORE; end++) {
                given.port[end].data -= link->slotted[end] ? group * link->stride[end] : 0;
            }
            SF_TRY(run_alone(general, i, given, launch, context));
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_general_run_chain(const sf_general_design *general, const sf_chain *chain,
                                    const sf_chain_run *run, sf_general_launcher *launch,
                                    void *context) {
    if (chain->medium != SF_SHARED) {
        return run_by_rings(general, chain->count, run, launch, context);
    }
    sf_general_arguments arguments = {.count = (short)chain->count,
                                      .cluster = (short)general->cluster,
                                      .slab_bytes = general->slab_bytes};
    for (int i = 0; i < chain->count; i++) {
        arguments.pass[i] = general->pass[i];
        for (int end = SF_LOAD; end <= SF_STORE; end++) {
            arguments.pass[i].end[end].block_stride = (int)run->chain.link[i].stride[end];
        }
        sf_arguments given = run->pass[i];
        given.line_count = lines_before(&run->chain, i, run->chain.groups);
        memcpy(arguments.arguments[i], &given, sizeof arguments.arguments[i]);
    }
    return launch(context, general, (int64_t)run->chain.groups * general->cluster, &arguments);
}

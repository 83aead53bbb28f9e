/* Counts what each phase of a GPU kernel does. It mirrors the files of kernels/; a difference
 * between the two costs speed, never correctness. */
#include "base/integers.h"
#include "device/gpu/model.h"

static int registers_for(const sf_recipe *recipe, int radix, bool twiddled) {
    const int words = recipe->pattern.scalar_bytes / 2;
    /* A large prime keeps its inputs to the end, so outputs that wait for twiddles are extra. */
    const bool keeps_inputs = radix > 7 && sf_smallest_factor(radix) == radix;
    const int spare = !twiddled ? 2 : keeps_inputs ? radix / 2 + 3 : 3 + radix / 8;
    /* A double's constants take registers too. */
    return 20 + words * (radix + spare) + (words > 2 && radix > 8 ? radix : 0);
}

static void add_twiddles(sf_phase *phase) {
    const int radix = phase->points;
    const int base = radix <= 24 ? 4 : 8;
    const int loaded = radix > base ? base - 1 + (radix - 1) / base : radix - 1;
    phase->table += loaded;
    phase->arithmetic += 4 * (radix - 1) + 4 * (radix - 1 - loaded);
}

/* Turns a phase's accesses to shared memory at one end into `points` accesses to global memory. */
static void make_global(const sf_recipe *recipe, sf_phase *phase, int end, int points, int run) {
    const sf_end *spec = &recipe->pattern.end[end];
    const bool twiddled = end == SF_STORE && recipe->pattern.twiddled;
    phase->shared -= phase->points;
    phase->across = spec->across;
    phase->global[end] = points * (spec->interleaved ? 1 : sf_end_parts(spec));
    phase->run[end] = run;
    phase->holds_all |= sf_end_is_in_slab(recipe, end);
    phase->in_bin_order |= end == SF_STORE;
    phase->arithmetic += points * ((spec->plain ? 0 : 2) + (spec->stride || spec->hook ? 0 : 4) +
                                   (recipe->tile.slab_points[end] ? 3 : 0) + (twiddled ? 8 : 0) +
                                   (spec->indexed ? 6 : 0) + 4 * spec->factors);
    phase->registers += spec->map.on && !spec->interleaved ? 8 : 0;
    phase->table += points * (twiddled + spec->factors + (spec->map.weighting != SF_UNWEIGHTED));
    phase->arithmetic +=
        spec->map.on ? 4 * phase->global[end] + (spec->map.weighting ? 4 * points : 0) : 0;
}

int sf_pattern_stored_pairs(const sf_pattern *pattern, int end) {
    const sf_end *spec = &pattern->end[end];
    const bool crops = spec->map.on && !spec->map.open && !spec->indexed;
    return (int)sf_min(pattern->length / 2 + 1, crops ? sf_map_reach(&spec->map) : INT64_MAX);
}

static sf_phase end_phase(const sf_recipe *recipe, int end) {
    const sf_end *spec = &recipe->pattern.end[end];
    const bool mixes = sf_form_mixes(spec->form);
    sf_phase phase = {
        .stage = -1,
        .items = mixes            ? sf_pattern_stored_pairs(&recipe->pattern, end)
                 : end == SF_LOAD ? recipe->line.length
                                  : spec->points,
        .points = mixes ? 2 : 1,
        .arithmetic = spec->form == SF_PACKED ? 12
                      : mixes                 ? 4
                                              : 0,
        .registers = 24 + 8 * recipe->pattern.scalar_bytes / 2,
    };
    phase.shared = 2 * phase.points;
    phase.scattered = recipe->line.method == SF_RADER ? phase.points : 0;
    phase.table = (spec->form == SF_PACKED) + phase.scattered;
    make_global(recipe, &phase, end, phase.points, phase.items);
    return phase;
}

static sf_phase stage_phase(const sf_recipe *recipe, int stage) {
    const sf_line *line = &recipe->line;
    const int radix = line->radix[stage];
    const bool convolves = stage >= line->split_count;
    const int slots = convolves ? line->length / line->rough * line->padded : line->length;
    const bool twiddled = sf_line_span(line, stage) > 1;
    const int sections = sf_tile_sections(&recipe->tile);
    const int butterflies = slots / radix;
    sf_phase phase = {
        .stage = stage,
        .items = sections == 1 ? butterflies
                 : stage == 0  ? (int)sf_divide_up(butterflies, sections)
                               : butterflies / line->radix[0] * sf_section_branches(recipe),
        .points = radix,
        .across = recipe->pattern.end[SF_LOAD].across || recipe->pattern.end[SF_STORE].across,
        .arithmetic = sf_butterfly_cost(radix),
        .shared = 2 * radix,
        .remote = sections > 1 && stage == 0 ? radix : 0,
        .scattered = !convolves && line->method == SF_RADER ? radix : 0,
        .registers = registers_for(recipe, radix, twiddled || convolves),
    };
    /* Writing to other blocks takes an address in each, and keeps results waiting for longer. */
    phase.registers += phase.remote > 0 ? 2 * sections + radix / 8 : 0;
    if (recipe->tile.two_threads && stage == line->stage_count - 1) {
        phase.two_threads = true;
        phase.registers = recipe->pattern.scalar_bytes == 4 ? 26 + radix : 30 + 5 * radix / 2;
        phase.arithmetic += radix;
    } else if (twiddled) {
        add_twiddles(&phase);
    } else if (convolves) {
        phase.arithmetic = 2 * phase.arithmetic + 4 * radix;
        phase.table += radix;
        /* A line's own filter comes from memory, so all of it is asked for at once. */
        phase.registers += line->method == SF_CYCLIC ? radix * recipe->pattern.scalar_bytes / 4 : 0;
        phase.in_bin_order = line->method == SF_CYCLIC;
        phase.across = sf_pattern_multiplies_across(&recipe->pattern);
    }
    return phase;
}

/* The phase of a stage that may be the first or the last, at that end. */
static void finish_stage(const sf_recipe *recipe, sf_phase *phase, int end, bool outermost) {
    const sf_line *line = &recipe->line;
    const bool outer = phase->stage == line->split_count;
    const bool global = outermost && !recipe->tile.separate[end];
    int points = phase->points;
    if (outer && line->method == SF_BLUESTEIN) {
        const int live = end == SF_LOAD ? sf_line_rough_inputs(line) : sf_line_rough_outputs(line);
        points = (int)sf_divide_up(live, sf_line_span(line, phase->stage));
        phase->arithmetic += 4 * points - 2 * (phase->points - points);
        phase->table += points;
        phase->shared -= global ? 0 : phase->points - points;
    }
    if (global) {
        const bool scattered = outer && line->method == SF_RADER;
        phase->table += scattered ? points : 0;
        phase->permuted[end] = scattered;
        make_global(recipe, phase, end, points, scattered ? 1 : phase->items);
    }
}

bool sf_recipe_pairs_butterflies(const sf_recipe *recipe) {
    const sf_line *line = &recipe->line;
    const int radix = line->radix[line->stage_count - 1];
    return recipe->pattern.unpacks && radix % 2 == 0 && line->length / radix % 2 == 0 &&
           radix * recipe->pattern.scalar_bytes <= 64;
}

static void pair_butterflies(const sf_recipe *recipe, sf_phase *middle) {
    const int radix = middle->points;
    middle->items /= 2;
    middle->arithmetic = 4 * sf_butterfly_cost(radix) + 36 * radix;
    middle->shared *= 2;
    middle->table = 3 * radix;
    middle->registers = registers_for(recipe, 2 * radix, true);
}

/* Between the two halves of the middle stage, the bins of a real row are taken apart, multiplied,
 * and put together. A pair of them is counted as two items. */
static sf_phase *split_middle(const sf_recipe *recipe, sf_phase *middle) {
    middle->arithmetic = sf_butterfly_cost(middle->points);
    middle->table = 0;
    middle->in_bin_order = false;
    middle->registers = registers_for(recipe, middle->points, false);
    middle[1] = (sf_phase){.stage = recipe->line.stage_count,
                           .items = recipe->line.length,
                           .points = 1,
                           .across = middle->across,
                           .in_bin_order = true,
                           .arithmetic = 20,
                           .shared = 2,
                           .table = 2};
    middle[2] = middle[0];
    return middle + 3;
}

void sf_recipe_phases(const sf_recipe *recipe, sf_phases *phases) {
    const sf_line *line = &recipe->line;
    const int last = line->stage_count - 1;
    sf_phase *next = phases->phase;
    if (recipe->tile.separate[SF_LOAD]) {
        *next++ = end_phase(recipe, SF_LOAD);
    }
    for (int stage = 0; stage <= last; stage++, next++) {
        *next = stage_phase(recipe, stage);
        finish_stage(recipe, next, SF_LOAD, stage == 0);
        if (line->method == SF_DIRECT) {
            finish_stage(recipe, next, SF_STORE, stage == last);
        }
    }
    if (sf_recipe_pairs_butterflies(recipe)) {
        pair_butterflies(recipe, next - 1);
    } else if (recipe->pattern.unpacks) {
        next = split_middle(recipe, next - 1);
    }
    for (int stage = last - 1; stage >= line->split_count; stage--, next++) {
        *next = stage_phase(recipe, stage);
        finish_stage(recipe, next, SF_STORE, stage == line->split_count);
    }
    if (recipe->tile.separate[SF_STORE]) {
        *next++ = end_phase(recipe, SF_STORE);
    }
    phases->count = (int)(next - phases->phase);
}

sf_deal sf_phase_deal(const sf_phase *phase, const sf_tile *tile) {
    const int threads = tile->threads;
    const int total = sf_phase_threads(phase, tile->lines);
    const sf_deal even = {(total + threads - 1) / threads, (total + 31) / 32, false};
    if (phase->across || phase->two_threads) {
        return even;
    }
    const int step = phase->items < threads ? threads / phase->items : 1;
    const int steps = (tile->lines + step - 1) / step;
    const int rounds = steps * ((phase->items + threads - 1) / threads);
    if (steps == 1 || 100 * rounds > (phase->stage < 0 ? 170 : 100) * even.rounds) {
        return even;
    }
    /* At an end, threads without an item go through the motions. */
    const int warps =
        phase->stage < 0 ? rounds * threads / 32 : steps * ((step * phase->items + 31) / 32);
    return (sf_deal){rounds, warps, true};
}

/* A lone block's warps all wait for a convolution's tables at once, unless the next round's loads
 * can be issued early. That takes registers, which the largest blocks lack. */
int sf_recipe_unrolled(const sf_recipe *recipe) {
    const sf_tile *tile = &recipe->tile;
    return tile->blocks == 1 && recipe->line.method != SF_DIRECT && tile->threads <= 768 ? 256 : 64;
}

/* Bins that one butterfly stores should differ by multiples of the step. */
int sf_recipe_twiddle_split(const sf_recipe *recipe) {
    const sf_line *line = &recipe->line;
    if (!recipe->pattern.twiddled) {
        return 0;
    }
    const int points = recipe->pattern.end[SF_STORE].points;
    const bool regular = !recipe->tile.separate[SF_STORE] &&
                         (line->method == SF_DIRECT || line->method == SF_CYCLIC);
    const int last = line->method == SF_DIRECT ? line->stage_count - 1 : 0;
    const int leap = regular ? line->length / line->radix[last] : 1 << 8;
    int best = 1;
    for (int step = 2; step <= leap && step < best + points / best; step++) {
        if (leap % step == 0 && step + points / step < best + points / best) {
            best = step;
        }
    }
    return best;
}

int sf_recipe_twiddle_places(const sf_recipe *recipe) {
    const sf_end *spec = &recipe->pattern.end[SF_STORE];
    const int step = recipe->tile.twiddle_split;
    const int spectra = spec->form == SF_TWO_SPECTRA ? 2 : 1;
    return step > 0 ? spectra * (step + (int)sf_divide_up(spec->points, step)) | 1 : 0;
}

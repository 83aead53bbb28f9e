/* Chooses the gaps in a GPU's tile by trying them on a sample of each phase's accesses.
 *
 * A place is line * pitch + slot + sum of gap[s] * (slot / slots in a step of stage s), which is
 * linear in the gaps. Shared memory serves 128 bytes at once if they fall in different banks. */
#include "base/integers.h"
#include "device/gpu/model.h"

enum {
    SAMPLES = 6, /* groups of threads, in each phase */
    MOST_LANES = 16
};

typedef struct {
    int line;
    int place;               /* in its line, without gaps */
    int gaps[SF_MAX_STAGES]; /* how many of each stage's lie before it */
} access;

typedef struct {
    int weight, lanes;
    access lane[MOST_LANES];
} group;

/* The place of an item's first point, in a line with the given gaps. */
static int first_place(const sf_line *line, const sf_phase *phase, int item) {
    const int sub_lines = line->length / line->rough;
    const bool stores = phase->global[SF_STORE] > 0;
    if (phase->in_bin_order && !stores) {
        sf_line outer = *line;
        outer.split_count = phase->stage;
        return sf_line_place(line, 0, sf_line_reverse(&outer, item) * phase->points);
    }
    if (stores && (phase->stage < 0 || phase->stage == line->split_count || line->rough == 1)) {
        return sf_line_place(line, sf_line_reverse(line, item % sub_lines), item / sub_lines);
    }
    const int span = phase->stage < 0 ? 1 : sf_line_span(line, phase->stage);
    const int point = phase->stage < 0 ? item : item / span * span * phase->points + item % span;
    const int slots = phase->stage < line->split_count ? line->rough : line->padded;
    return sf_line_place(line, point / slots, point % slots);
}

static access sample_access(const sf_recipe *recipe, const sf_phase *phase, int thread) {
    const int lines = recipe->tile.lines;
    const int item = phase->across ? thread / lines : thread % phase->items;
    sf_line line = recipe->line;
    access sample = {.line = phase->across ? thread % lines : thread / phase->items,
                     .place = first_place(&line, phase, item)};
    for (int stage = 0; stage < line.stage_count - 1; stage++) {
        line.gap[stage]++;
        sample.gaps[stage] = first_place(&line, phase, item) - sample.place;
        line.gap[stage]--;
    }
    return sample;
}

static int sample_groups(const sf_recipe *recipe, const sf_phases *phases, int banks,
                         group *groups) {
    int count = 0;
    for (const sf_phase *phase = phases->phase; phase < phases->phase + phases->count; phase++) {
        const int threads = phase->items * recipe->tile.lines;
        const int available = (int)sf_divide_up(threads, banks);
        for (int i = 0; i < SAMPLES; i++, count++) {
            /* Scattered, so that the samples do not share a period with the radices. */
            const int first = (i + i * i * available / 37) % available * banks;
            groups[count].weight = phase->shared * available;
            groups[count].lanes = (int)sf_min(banks, threads - first);
            for (int lane = 0; lane < groups[count].lanes; lane++) {
                groups[count].lane[lane] = sample_access(recipe, phase, first + lane);
            }
        }
    }
    return count;
}

/* `extra` is added to each stage's gap. */
static int64_t count_waves(const group *groups, int count, int banks, int stages, const int *extra,
                           int pitch) {
    int64_t waves = 0;
    for (const group *g = groups; g < groups + count; g++) {
        int hits[MOST_LANES] = {0};
        int most = 0;
        for (const access *a = g->lane; a < g->lane + g->lanes; a++) {
            int place = a->line * pitch + a->place;
            for (int stage = 0; stage < stages; stage++) {
                place += extra[stage] * a->gaps[stage];
            }
            most = (int)sf_max(most, ++hits[place & (banks - 1)]);
        }
        waves += (int64_t)most * g->weight;
    }
    return waves;
}

typedef struct {
    int extra[SF_MAX_STAGES];
    int pitch_residue; /* modulo the banks */
} spacing;

static sf_recipe apply(const sf_recipe *tight, const spacing *s, int banks) {
    sf_recipe recipe = *tight;
    for (int stage = 0; stage < recipe.line.stage_count - 1; stage++) {
        recipe.line.gap[stage] += s->extra[stage];
    }
    const int footprint = sf_line_footprint(&recipe.line);
    const int point_bytes = 2 * recipe.pattern.scalar_bytes;
    recipe.tile.pitch = footprint + ((s->pitch_residue - footprint) & (banks - 1));
    recipe.tile.bytes += (recipe.tile.pitch - tight->tile.pitch) * recipe.tile.lines * point_bytes;
    return recipe;
}

static void avoid_conflicts(const sf_target *target, sf_recipe *recipe) {
    sf_phases phases;
    sf_recipe_phases(recipe, &phases);
    if (phases.count == 1) {
        return;
    }
    const int banks = 128 / (2 * recipe->pattern.scalar_bytes);
    const int stages = recipe->line.stage_count - 1;
    const int room = sf_model_block_share(target, &recipe->tile);
    group groups[SAMPLES * SF_COUNT(phases.phase)];
    const int count = sample_groups(recipe, &phases, banks, groups);

    /* One unknown at a time, the pitch first and last, twice over. */
    const sf_recipe tight = *recipe;
    spacing best = {.pitch_residue = tight.tile.pitch % banks};
    double least = 1e300;
    for (int round = 0; round <= 2 * (stages + 1); round++) {
        const int unknown = stages - round % (stages + 1);
        spacing trial = best;
        for (int value = 0; value < banks; value++) {
            *(unknown == stages ? &trial.pitch_residue : &trial.extra[unknown]) = value;
            const sf_recipe spaced = apply(&tight, &trial, banks);
            if (spaced.tile.bytes > room) {
                continue;
            }
            /* Shared memory is taken from the cache, so a larger tile has to earn its size. */
            const double waves =
                (double)count_waves(groups, count, banks, stages, trial.extra, spaced.tile.pitch);
            const double cost = waves * (2.0 * tight.tile.bytes + spaced.tile.bytes);
            if (cost < least) {
                least = cost;
                best = trial;
                *recipe = spaced;
            }
        }
    }
}

void sf_design_finish(const sf_target *target, sf_design *design) {
    design->tile_bytes = design->carve_out = 0;
    for (sf_recipe *recipe = design->recipe; recipe < design->recipe + design->count; recipe++) {
        avoid_conflicts(target, recipe);
        recipe->tile.carve_out = sf_model_carve_out(target, &recipe->tile);
        design->tile_bytes = (int)sf_max(design->tile_bytes, sf_round_up(recipe->tile.bytes, 16));
        design->carve_out = (int)sf_max(design->carve_out, recipe->tile.carve_out);
    }
    design->bytes = design->tile_bytes + design->recipe[0].tile.besides;
}

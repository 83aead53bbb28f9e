/* Chooses the gaps in a GPU's tile by trying them on a sample of each phase's accesses.
 *
 * A place is line * pitch + slot + sum of gap[s] * (slot / slots in a step of stage s), which is
 * linear in the *unknowns*: the gaps and the pitch. Shared memory serves 128 bytes at once if they
 * fall in different banks. Only remainders by the number of banks matter, so bytes hold them. */
#include "base/integers.h"
#include "device/gpu/model.h"

enum {
    SAMPLES = 6, /* groups of threads, in each phase */
    MOST_BANKS = 16
};

/* The accesses that shared memory would like to serve at once, one for each lane. */
typedef struct {
    int weight, lanes;
    uint8_t place[MOST_BANKS];
    /* What a place gains when an unknown grows by 1. The pitch follows the stages' gaps. */
    uint8_t slope[SF_MAX_STAGES][MOST_BANKS];
} group;

typedef struct {
    int sub_line, slot;
} position;

static position first_point(const sf_line *line, const sf_phase *phase, int item) {
    const bool stores = phase->global[SF_STORE] > 0;
    if (phase->in_bin_order && !stores) {
        sf_line outer = *line;
        outer.split_count = phase->stage;
        return (position){0, sf_line_reverse(&outer, item) * phase->points};
    }
    if (stores && (phase->stage < 0 || phase->stage == line->split_count || line->rough == 1)) {
        const int sub_lines = line->length / line->rough;
        return (position){sf_line_reverse(line, item % sub_lines), item / sub_lines};
    }
    const int span = phase->stage < 0 ? 1 : sf_line_span(line, phase->stage);
    const int point = phase->stage < 0 ? item : item / span * span * phase->points + item % span;
    const int slots = phase->stage < line->split_count ? line->rough : line->padded;
    return (position){point / slots, point % slots};
}

/* Sets a lane's place, without the lines before its own, and its slopes. */
static void sample_access(const sf_recipe *recipe, const sf_phase *phase, int thread, group *g,
                          int lane) {
    const sf_line *line = &recipe->line;
    const int lines = recipe->tile.lines;
    const int last = line->stage_count - 1;
    position at = first_point(line, phase, phase->across ? thread / lines : thread % phase->items);
    g->slope[last][lane] = (uint8_t)(phase->across ? thread % lines : thread / phase->items);
    int steps_in_sub_line = line->padded;
    int place = at.sub_line * steps_in_sub_line + at.slot;
    for (int stage = last - 1; stage >= 0; stage--) {
        if (stage + 1 == line->split_count) {
            at.slot = 0;
            steps_in_sub_line = 1;
        } else if (stage < line->split_count) {
            at.sub_line /= line->radix[stage + 1];
        } else {
            at.slot /= line->radix[stage + 1];
            steps_in_sub_line /= line->radix[stage + 1];
        }
        const int steps = at.sub_line * steps_in_sub_line + at.slot;
        g->slope[stage][lane] = (uint8_t)steps;
        place += steps * line->gap[stage];
    }
    g->place[lane] = (uint8_t)place;
}

static int sample_groups(const sf_recipe *recipe, const sf_phases *phases, int banks,
                         group *groups) {
    group *g = groups;
    for (const sf_phase *phase = phases->phase; phase < phases->phase + phases->count; phase++) {
        const int threads = phase->items * recipe->tile.lines;
        const int available = (int)sf_divide_up(threads, banks);
        for (int i = 0; i < SAMPLES; i++, g++) {
            /* Scattered, so that the samples do not share a period with the radices. */
            const int first = (i + i * i * available / 37) % available * banks;
            *g = (group){phase->shared * available, .lanes = (int)sf_min(banks, threads - first)};
            for (int lane = 0; lane < g->lanes; lane++) {
                sample_access(recipe, phase, first + lane, g, lane);
            }
        }
    }
    return (int)(g - groups);
}

static void change_unknown(group *groups, int count, int unknown, int change) {
    for (group *g = groups; g < groups + count; g++) {
        for (int lane = 0; lane < MOST_BANKS; lane++) {
            g->place[lane] = (uint8_t)(g->place[lane] + change * g->slope[unknown][lane]);
        }
    }
}

/* A byte for each value of an unknown. */
typedef uint8_t by_value __attribute__((vector_size(MOST_BANKS)));

/* Adds the waves that a group takes for each value of an unknown that is now 0. They are the most
 * lanes that meet in one bank. */
static void count_waves(const group *g, int unknown, int banks, int64_t waves[MOST_BANKS]) {
    const by_value values = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    by_value bank[MOST_BANKS];
    by_value most = {0};
    for (int lane = 0; lane < g->lanes; lane++) {
        bank[lane] = (values * g->slope[unknown][lane] + g->place[lane]) & (uint8_t)(banks - 1);
        /* A comparison gives -1 where it holds. Each lane raises the maximum by 1 at most. */
        by_value earlier = {0};
        for (int other = 0; other < lane; other++) {
            earlier -= (by_value)(bank[other] == bank[lane]);
        }
        most -= (by_value)(earlier == most);
    }
    for (int value = 0; value < MOST_BANKS; value++) {
        waves[value] += (int64_t)most[value] * g->weight;
    }
}

/* The unknowns are what each stage's gap gains, and then the pitch's remainder by the banks. */
static void space_out(const sf_recipe *tight, const int *unknowns, int banks, sf_recipe *recipe) {
    const int stages = tight->line.stage_count - 1;
    for (int stage = 0; stage < stages; stage++) {
        recipe->line.gap[stage] = tight->line.gap[stage] + unknowns[stage];
    }
    const int footprint = sf_line_footprint(&recipe->line);
    sf_tile *tile = &recipe->tile;
    tile->pitch = footprint + ((unknowns[stages] - footprint) & (banks - 1));
    tile->bytes = (int)sf_recipe_tile_bytes(recipe);
}

static void avoid_conflicts(const sf_target *target, sf_recipe *recipe) {
    sf_phases phases;
    sf_recipe_phases(recipe, &phases);
    if (phases.count == 1 || sf_tile_sections(&recipe->tile) > 1) {
        return;
    }
    const int banks = 128 / (2 * recipe->pattern.scalar_bytes);
    const int stages = recipe->line.stage_count - 1;
    const int room = sf_model_block_share(target, &recipe->tile);
    group groups[SAMPLES * SF_COUNT(phases.phase)];
    const int count = sample_groups(recipe, &phases, banks, groups);

    /* One unknown at a time, the pitch first and last, twice over or until all have settled. */
    const sf_recipe tight = *recipe;
    int unknowns[SF_MAX_STAGES] = {0};
    unknowns[stages] = tight.tile.pitch % banks;
    change_unknown(groups, count, stages, unknowns[stages]);
    double least = 1e300;
    for (int round = 0, changed = 0; round <= sf_min(2 * (stages + 1), changed + stages); round++) {
        const int unknown = stages - round % (stages + 1);
        int best = unknowns[unknown];
        change_unknown(groups, count, unknown, -best);
        int64_t waves[MOST_BANKS] = {0};
        for (const group *g = groups; g < groups + count; g++) {
            count_waves(g, unknown, banks, waves);
        }
        for (int value = 0; value < banks; value++) {
            unknowns[unknown] = value;
            space_out(&tight, unknowns, banks, recipe);
            /* Shared memory is taken from the cache, so a larger tile has to earn its size. */
            const double cost =
                (double)waves[value] * (2.0 * tight.tile.bytes + recipe->tile.bytes);
            if (recipe->tile.bytes <= room && cost < least) {
                least = cost;
                best = value;
                changed = round;
            }
        }
        unknowns[unknown] = best;
        change_unknown(groups, count, unknown, best);
    }
    space_out(&tight, unknowns, banks, recipe);
}

void sf_design_finish(const sf_target *target, sf_design *design) {
    design->tile_bytes = design->carve_out = 0;
    for (sf_recipe *recipe = design->recipe; recipe < design->recipe + design->count; recipe++) {
        avoid_conflicts(target, recipe);
        sf_recipe_choose_prefetch(target, design, recipe);
        recipe->tile.carve_out = sf_model_carve_out(target, &recipe->tile);
        design->tile_bytes = (int)sf_max(design->tile_bytes, sf_round_up(recipe->tile.bytes, 16));
        design->carve_out = (int)sf_max(design->carve_out, recipe->tile.carve_out);
    }
    design->bytes = design->tile_bytes + design->recipe[0].tile.besides;
}

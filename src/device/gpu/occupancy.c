/* How many blocks of a recipe fit on a multiprocessor, and what each then has. */
#include "base/integers.h"
#include "device/gpu/general.h"

/* Returns more than any thread can have if a phase cannot hold all of its points. */
static int registers_wanted(const sf_recipe *recipe, const sf_phases *phases) {
    enum {
        MOST = 255
    };
    int most = 0;
    for (const sf_phase *phase = phases->phase; phase < phases->phase + phases->count; phase++) {
        const int others = phase->holds_all ? sf_phase_deal(phase, &recipe->tile).rounds - 1 : 0;
        const int held = others * phase->points * recipe->pattern.scalar_bytes / 2;
        const int wanted = phase->registers + held + 2 * phase->holds_all;
        if (others > 0 && (phase->two_threads || wanted > MOST)) {
            return INT16_MAX;
        }
        most = (int)sf_max(most, sf_min(wanted, MOST));
    }
    return most;
}

/* Registers are handed out in eights, from four banks that each hold whole warps. */
int sf_model_registers(const sf_target *target, const sf_tile *tile) {
    const int warps = (tile->threads / 32 * tile->blocks + 3) / 4;
    return (int)sf_min(255, target->registers / 4 / (32 * warps) / 8 * 8);
}

/* Shared memory is carved from the first-level cache, where loads in flight also wait. With its
 * last 32 KiB taken, an H100 loses about 15 % of its bandwidth. */
static int roomy_shared(const sf_target *target) {
    return target->shared_bytes - (target->shared_bytes > 128 << 10 ? 32 << 10 : 0);
}

int sf_recipe_shared_places(const sf_recipe *recipe) {
    const sf_tile *tile = &recipe->tile;
    const int phases =
        recipe->line.stage_count + tile->separate[SF_LOAD] + tile->separate[SF_STORE];
    return (int)sf_max(phases > 1 ? tile->lines * tile->pitch : 0,
                       sf_divide_up(tile->slab_bytes, 2 * recipe->pattern.scalar_bytes));
}

int64_t sf_recipe_tile_bytes(const sf_recipe *recipe) {
    const int64_t lines = recipe->tile.lines;
    const int64_t places =
        sf_recipe_shared_places(recipe) + lines * sf_recipe_twiddle_places(recipe);
    return places * 2 * recipe->pattern.scalar_bytes +
           recipe->pattern.located * lines * (int)sizeof(sf_location);
}

static int64_t shared_needed(const sf_target *target, const sf_tile *tile) {
    return tile->blocks *
           sf_round_up(tile->bytes + tile->besides + target->reserved_shared_bytes, 128);
}

bool sf_model_is_cramped(const sf_target *target, const sf_tile *tile) {
    return shared_needed(target, tile) > roomy_shared(target);
}

int sf_model_block_share(const sf_target *target, const sf_tile *tile) {
    const int available =
        sf_model_is_cramped(target, tile) ? target->shared_bytes : roomy_shared(target);
    const int share = available / tile->blocks / 128 * 128 - target->reserved_shared_bytes;
    return (int)(sf_min(share, target->block_shared_bytes) - sf_round_up(tile->besides, 16));
}

/* The driver rounds this up to the next size that the hardware has. */
int sf_model_carve_out(const sf_target *target, const sf_tile *tile) {
    const int most =
        sf_model_is_cramped(target, tile) ? 100 : 100 * roomy_shared(target) / target->shared_bytes;
    return (int)sf_min(most, sf_divide_up(100 * shared_needed(target, tile), target->shared_bytes));
}

void sf_model_set_blocks(const sf_target *target, sf_recipe *recipe, int blocks) {
    const sf_pattern *pattern = &recipe->pattern;
    const int point_bytes = 2 * pattern->scalar_bytes;
    sf_tile *tile = &recipe->tile;
    tile->blocks = blocks;
    /* A point in flight takes its own registers, and about one more for addresses. */
    const int spare = sf_model_registers(target, tile) - 20;
    tile->burst = (int)sf_min(spare / (point_bytes / 4 + 1), 384 / point_bytes);
}

bool sf_model_occupy(const sf_target *target, const sf_phases *phases, sf_recipe *recipe) {
    sf_tile *tile = &recipe->tile;
    const int64_t bytes = sf_recipe_tile_bytes(recipe);
    if (sf_max(sf_round_up(bytes, 16) + tile->besides, sf_general_least_bytes(recipe)) >
        target->block_shared_bytes) {
        return false;
    }
    tile->bytes = (int)bytes;
    /* A hundredth is kept for the gaps, which are chosen later. */
    const int shared =
        tile->bytes + tile->bytes / 100 + tile->besides + target->reserved_shared_bytes + 128;
    const int registers = (int)sf_max(32, sf_round_up(registers_wanted(recipe, phases), 8));
    const int warps = target->registers / 4 / (32 * registers) * 4;
    const int threads = (int)sf_min(32 * warps, target->resident_threads);
    const int blocks = (int)sf_min(sf_min(target->resident_blocks, threads / tile->threads),
                                   sf_max(1, roomy_shared(target) / shared));
    if (blocks > 0) {
        sf_model_set_blocks(target, recipe, blocks);
    }
    return blocks > 0;
}

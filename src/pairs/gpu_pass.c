/* The pass behind pairs/kernels/pass.cuh. */
#include "base/status.h"
#include "device/gpu/design.h"
#include "device/gpu/recipe.h"
#include "pairs/gpu.h"

static sf_pattern pattern_of(const sf_pairs *pairs) {
    const bool packed = pairs->method.length % 2 == 0;
    const int length = (int)(pairs->method.length / (packed ? 2 : 1));
    sf_end store = {.points = length, .interleaved = 1, .contiguous = 1, .hook = SF_TILE_HOOK};
    sf_end load = store;
    load.form = packed ? SF_PACKED : SF_COMPLEX;
    load.points += packed;
    return (sf_pattern){
        .scalar_bytes = pairs->scalar_bytes, .length = length, .end = {load, store}, .located = 1};
}

surefft_status sf_plan_pair_pass(sf_pairs_gpu *gpu, bool from_tile) {
    const sf_pairs *pairs = gpu->pairs;
    const sf_method_of_pairs *method = &pairs->method;
    sf_target target = gpu->device->target;
    target.block_shared_bytes -= SF_TEAM_BYTES;
    target.reserved_shared_bytes += SF_TEAM_BYTES;
    if (!sf_recipe_exists(&target, pairs->scalar_bytes,
                          method->length / (method->length % 2 ? 1 : 2))) {
        return SUREFFT_OK;
    }
    sf_recipe *recipe = &gpu->pass.recipe;
    recipe->pattern = pattern_of(pairs);
    SF_TRY(sf_recipe_choose(&target, recipe));
    gpu->shape[SF_PAIR_PASS] = (sf_shape){
        .threads = recipe->tile.threads,
        .shared_bytes = recipe->tile.bytes + SF_TEAM_BYTES,
        .output = method->output,
        .rescales = method->rescales,
        .masked = method->masked && method->rescales,
        .from_tile = from_tile,
        .windows = from_tile ? 0 : (int)method->windows,
        .length = (int)method->length,
        .max_lag = (int)method->max_lag,
        .pitch = (int)gpu->pitch,
        /* The last band of an odd number of rows is half wasted. */
        .band = !from_tile && pairs->grid.rows >= 8 ? 2 : 1,
        .recipe = *recipe,
    };
    gpu->tables.scalar_bytes = pairs->scalar_bytes;
    return sf_tables_add_for_pass(&gpu->tables, &gpu->pass);
}

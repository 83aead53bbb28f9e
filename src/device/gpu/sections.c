/* Divides a tile among the blocks of a cluster. Lines that lie side by side need a wide tile to use
 * what memory delivers, and a block has no room for many long lines. But the first stage leaves a
 * line in independent *branches*, so each block can hold a *section* of a few branches.
 *
 * For example, a line of 4096 = 16 * 16 * 16 points is 16 branches of 256 after its first stage.
 * Four blocks each do 64 of that stage's 256 butterflies, and then the other stages of 4 branches.
 */
#include "device/gpu/model.h"

enum {
    WIDE_BYTES = 64 /* a tile of this width uses memory well */
};

/* Whether the first or the last stage loads or stores an end itself, with no hook or callback. */
static bool is_in_stage(const sf_recipe *recipe, int end) {
    const sf_end *spec = &recipe->pattern.end[end];
    return !recipe->tile.separate[end] && !spec->hook && !sf_is_called(spec->map.storage);
}

/* Shorter lines were measured to gain nothing. Lines that are all one convolution lose, since their
 * last stage would have to read from the other blocks too. */
bool sf_recipe_may_divide(const sf_target *target, const sf_recipe *recipe) {
    const sf_pattern *pattern = &recipe->pattern;
    const sf_line *line = &recipe->line;
    return pattern->end[SF_LOAD].across && pattern->end[SF_STORE].across &&
           recipe->tile.pitch * WIDE_BYTES > target->shared_bytes * 2 / 3 &&
           line->split_count > 0 && line->stage_count > 1 && !recipe->tile.two_threads &&
           !pattern->bundle && !pattern->twiddled && is_in_stage(recipe, SF_LOAD) &&
           is_in_stage(recipe, SF_STORE);
}

int sf_section_branches(const sf_recipe *recipe) {
    return (int)sf_divide_up(recipe->line.radix[0], sf_tile_sections(&recipe->tile));
}

/* A divided tile has its lines interleaved, so that a warp sends whole sectors to another block.
 * One gap then avoids bank conflicts: see SectionItems in kernels/sections.cuh. */
bool sf_recipe_divide(sf_recipe *recipe, int sections) {
    sf_line *line = &recipe->line;
    recipe->tile.cluster = sections;
    line->gap[0] += 1 - sf_line_pitch(line, 0) % 2;
    const int branches = sf_section_branches(recipe);
    recipe->tile.pitch = branches * sf_line_pitch(line, 0);
    /* Every block must have a branch, and at most an eighth of their room may be empty. */
    return branches * (sections - 1) < line->radix[0] &&
           7 * branches * sections <= 8 * line->radix[0];
}

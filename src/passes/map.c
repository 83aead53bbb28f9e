/* The map of a padded or cropped line, and the properties of maps that let a kernel do less. */
#include "passes/map.h"

#include "base/integers.h"

#include <string.h>

sf_map sf_map_stretch(int64_t length, int64_t samples, int64_t first) {
    sf_indexing indexing = sf_straight_indexing(-first, 1);
    if (first + samples > length) {
        indexing =
            (sf_indexing){.split = first, .start = {length - first, -first}, .slope = {1, 1}};
    }
    return (sf_map){
        .on = first > 0 || samples < length, .samples = samples, .part = {indexing, indexing}};
}

int64_t sf_map_advance(sf_map *map) {
    const bool wraps = map->part[0].split > 0;
    const int64_t lag = -map->part[0].start[1] - wraps;
    for (sf_indexing *indexing = map->part; indexing < map->part + 2; indexing++) {
        indexing->split = wraps;
        indexing->start[0] += wraps ? lag : 0;
        indexing->start[1] += lag;
    }
    return lag;
}

static bool parts_agree(const sf_map *map) {
    return !map->one_row && memcmp(&map->part[0], &map->part[1], sizeof(sf_indexing)) == 0;
}

bool sf_map_keeps_pairs(const sf_map *map) {
    const sf_indexing *indexing = &map->part[0];
    const bool rising =
        indexing->slope[1] == 1 && (indexing->split == 0 || indexing->slope[0] == 1);
    const bool even =
        (indexing->split | indexing->start[0] | indexing->start[1] | map->samples) % 2 == 0;
    return !map->on || (parts_agree(map) && (map->lead == 0 || (map->lead == 1 && rising && even)));
}

int64_t sf_map_reach(const sf_map *map) {
    const sf_indexing *indexing = &map->part[0];
    const bool straight = parts_agree(map) && indexing->split == 0 && indexing->slope[1] == 1;
    return straight ? map->samples - indexing->start[1] : INT64_MAX;
}

/* The planner may drop such a map, so this must test every field that changes a value. */
bool sf_map_only_shortens(const sf_map *map) {
    return sf_map_reach(map) == map->samples && map->samples % map->spacing == 0 &&
           !map->part[0].negated[1] && !map->weighting && !map->reduction && !map->gate &&
           !map->storage;
}

bool sf_map_fits_int(const sf_map *map) {
    int64_t most = map->samples;
    for (const sf_indexing *indexing = map->part; indexing < map->part + 2; indexing++) {
        most = sf_max(most, sf_max(sf_abs(indexing->start[0]), sf_abs(indexing->start[1])));
    }
    return most < 1 << 28;
}

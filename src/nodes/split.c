/* Chooses the grid and the groups of a split, and lays out its parts. */
#include "nodes/split.h"

#include "base/status.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

sf_axes sf_split_axes(const sf_split *split, sf_cuts cuts) {
    sf_axes axes = 0;
    for (int g = 0; g < 2; g++) {
        axes |= split->grid[g] > 1 && cuts.axis[g] >= 0 ? 1U << cuts.axis[g] : 0;
    }
    return axes;
}

bool sf_split_same_cuts(const sf_split *split, sf_cuts a, sf_cuts b) {
    return (split->grid[0] == 1 || a.axis[0] == b.axis[0]) &&
           (split->grid[1] == 1 || a.axis[1] == b.axis[1]);
}

sf_box sf_split_box(const sf_split *split, sf_cuts cuts, const int64_t *length, int64_t holder) {
    const int64_t place[2] = {holder / split->grid[1], holder % split->grid[1]};
    sf_box box = sf_box_of(split->problem->rank, length);
    for (int g = 0; g < 2; g++) {
        if (cuts.axis[g] >= 0) {
            sf_box_cut(&box, cuts.axis[g], split->grid[g], place[g]);
        } else if (place[g] > 0) {
            box.length[0] = 0;
        }
    }
    return box;
}

void sf_split_add_group(sf_split *split, sf_axes axes, sf_cuts lines) {
    split->group[split->group_count] = axes;
    split->lines[split->group_count++] = lines;
}

static bool has_real_axis(const sf_problem *problem, sf_axes axes) {
    return problem->real_axis >= 0 && sf_has_axis(axes, problem->real_axis);
}

/* The grid cuts axes a and b of the signal. While one of them is transformed, c is cut instead. */
static void cut_axes(sf_split *split, int a, int b, int c) {
    const sf_problem *problem = split->problem;
    const sf_axes rows = sf_split_axes(split, (sf_cuts){{a, -1}}) & problem->transformed;
    const sf_axes columns = sf_split_axes(split, (sf_cuts){{-1, b}}) & problem->transformed;
    const bool turns_twice = split->grid[1] == 1 || (split->transposed && columns);
    const sf_axes groups[] = {problem->transformed & ~rows & ~columns, columns, rows};
    const sf_cuts lines[] = {{{a, b}}, {{a, c}}, {{turns_twice ? b : c, turns_twice ? c : b}}};
    split->group_count = 0;
    for (int real = 1; real >= 0; real--) {
        for (int i = 0; i < 3; i++) {
            if (groups[i] && has_real_axis(problem, groups[i]) == real) {
                sf_split_add_group(split, groups[i], lines[i]);
            }
        }
    }
    if (split->group_count == 0) {
        sf_split_add_group(split, 0, lines[0]);
    }
    const int last = split->group_count - 1;
    split->signal = lines[0];
    split->spectrum = split->transposed ? split->lines[last] : lines[0];
    split->between = split->transposed && last > 0 ? split->lines[last - 1] : lines[0];
    split->packs = rows || columns;
}

/* A convolution that holds spectra takes one superstep. No axis that it sums or transforms may be
 * cut there. */
static void keep_joined_axes_whole(sf_split *split) {
    const sf_problem *problem = split->problem;
    sf_cuts lines = split->signal;
    for (int *axis = lines.axis; axis < lines.axis + 2; axis++) {
        *axis = *axis >= 0 && sf_has_axis(sf_problem_joined(problem), *axis) ? -1 : *axis;
    }
    split->packs = !sf_split_same_cuts(split, lines, split->signal);
    split->spectrum = split->between = split->signal;
    split->transposed = false;
    split->group_count = 0;
    sf_split_add_group(split, problem->transformed, lines);
}

static int first_long_axis(const sf_problem *problem, int but) {
    for (int axis = 0; axis < problem->rank; axis++) {
        if (sf_problem_bins(problem, axis) > 1 && axis != but) {
            return axis;
        }
    }
    return -1;
}

/* Cuts the longest batch axis. A lone member becomes slabs if it has two axes that can be cut. */
static void cut_one_axis(sf_split *split, int holders) {
    const sf_problem *problem = split->problem;
    int batch = -1;
    for (int axis = 0; axis < problem->rank; axis++) {
        if (!sf_has_axis(sf_problem_joined(problem), axis) &&
            problem->length[axis] > (batch < 0 ? 1 : problem->length[batch])) {
            batch = axis;
        }
    }
    const int first = first_long_axis(problem, problem->real_axis);
    const int second = first_long_axis(problem, first);
    split->grid[0] = holders;
    split->grid[1] = 1;
    const bool slabs = batch < 0 && !problem->frame && !sf_problem_holds_spectra(problem) &&
                       first >= 0 && second >= 0;
    cut_axes(split, problem->empty ? -1 : slabs ? first : batch, slabs ? second : -1, -1);
}

/* The first holder has the longest runs. */
int64_t sf_split_most_bins(const sf_split *split, sf_cuts cuts) {
    int64_t bins[SUREFFT_MAX_RANK];
    for (int axis = 0; axis < split->problem->rank; axis++) {
        bins[axis] = sf_problem_bins(split->problem, axis);
    }
    const sf_box box = sf_split_box(split, cuts, bins, 0);
    return sf_box_count(&box);
}

/* Slabs do two axes while a plane is in the cache, so they win unless they leave holders idle. */
static const double pencil_penalty = 1.25;

/* Returns the elements that the busiest holder transforms and exchanges. */
static double cost(const sf_split *split) {
    double sum = 0;
    for (int i = 0; i < split->group_count; i++) {
        const int64_t in_lines = sf_split_most_bins(split, split->lines[i]);
        const sf_cuts ends[] = {i == 0 ? split->signal : split->between,
                                i == split->group_count - 1 ? split->spectrum : split->between};
        sum += (double)in_lines * __builtin_popcount(split->group[i]);
        for (int end = 0; end < 2; end++) {
            if (!sf_split_same_cuts(split, ends[end], split->lines[i])) {
                sum += (double)sf_max(in_lines, sf_split_most_bins(split, ends[end]));
            }
        }
    }
    return split->grid[1] > 1 ? pencil_penalty * sum : sum;
}

surefft_status sf_split_create(sf_split *split, int holders, const int32_t grid[2]) {
    const sf_problem *problem = split->problem;
    const int rank = problem->rank;
    const bool chosen = !grid[0] && !grid[1];
    sf_split trial = *split;
    double least = INFINITY;
    /* Over MPI, a plane or a volume is always cut along axes 0 and 1. */
    if (chosen && !(split->over_ranks && rank > 1 && rank <= 3 &&
                    problem->transformed == sf_all_axes(rank))) {
        cut_one_axis(split, holders);
        least = split->over_ranks ? cost(split) : 0;
    }
    for (int columns = 1; columns <= (rank >= 3 ? holders : 1); columns++) {
        trial.grid[0] = holders / columns;
        trial.grid[1] = columns;
        if (holders % columns || (grid[0] && grid[0] != trial.grid[0]) ||
            (grid[1] && grid[1] != columns)) {
            continue;
        }
        cut_axes(&trial, 0, rank > 1 ? 1 : -1, rank > 2 ? 2 : -1);
        if (cost(&trial) < least) {
            least = cost(&trial);
            *split = trial;
        }
    }
    if (isinf(least)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "grid is {%d, %d}, which does not suit %d %s; its product must be that "
                       "number%s. Zeros are worked out",
                       grid[0], grid[1], holders, split->over_ranks ? "ranks" : "devices",
                       rank < 3 ? ", and in 2D its second entry 1" : "");
    }
    split->packs |= split->over_ranks && split->transposed && rank > 1 &&
                    problem->transformed == sf_all_axes(rank);
    split->transposed &= split->packs;
    if (sf_problem_holds_spectra(problem)) {
        keep_joined_axes_whole(split);
    }
    return SUREFFT_OK;
}

static void set_lengths(sf_part *part, surefft_side side, sf_box box) {
    part->box[side] = box;
    memcpy(part->problem.side[side].length, box.length, sizeof box.length);
}

/* The signal keeps the padding that it has in natural order. */
static void transpose_spectrum(const sf_split *split, int64_t holder, sf_part *part) {
    sf_problem *own = &part->problem;
    const sf_extent padded = sf_problem_buffer_extent(own, SUREFFT_SIGNAL);
    const int64_t *bins = split->problem->side[SUREFFT_SPECTRUM].length;
    set_lengths(part, SUREFFT_SPECTRUM, sf_split_box(split, split->spectrum, bins, holder));
    /* With axis 1 slowest, a piece of the last group is written in one stretch. */
    const sf_layout order = {.rank = own->rank,
                             .stride = {1, split->over_ranks && own->rank > 1 ? 2 : 0}};
    sf_layout_pack_like(&own->side[SUREFFT_SPECTRUM], &order);
    own->extent[SUREFFT_SPECTRUM] = sf_layout_extent(&own->side[SUREFFT_SPECTRUM], ~0U);
    if (own->padded_rows && own->extent[SUREFFT_SIGNAL].above > 0) {
        own->extent[SUREFFT_SIGNAL] = padded;
    }
}

void sf_split_part(const sf_split *split, int64_t holder, sf_part *part) {
    const sf_problem *whole = split->problem;
    const sf_box members =
        sf_split_box(split, split->signal, sf_problem_members(whole).length, holder);
    const bool by_members = !split->packs && split->signal.axis[0] >= 0;
    part->problem = *whole;
    if (by_members) {
        sf_problem_cut(&part->problem, &members);
    }
    SF_FOR_SIDES(side, whole) {
        set_lengths(part, side,
                    by_members
                        ? sf_problem_box(whole, side, &members)
                        : sf_split_box(split, split->signal, whole->side[side].length, holder));
        part->problem.strided[side] &= !split->packs;
        part->problem.side[side].imaginary *= !split->packs;
    }
    if (split->packs && whole->in_place && whole->real_axis >= 0 && !whole->reduction) {
        part->problem.padded_rows = !whole->convolution || whole->convolution == SUREFFT_CIRCULAR;
    }
    sf_problem_lay_out(&part->problem);
    if (split->transposed) {
        transpose_spectrum(split, holder, part);
    }
}

void sf_split_print(FILE *out, const sf_split *split) {
    fprintf(out, "grid: %" PRId64 "×%" PRId64 " (%s)", split->grid[0], split->grid[1],
            split->packs                ? split->grid[1] > 1 ? "pencils" : "slabs"
            : split->signal.axis[0] < 0 ? "the first part has it all"
                                        : "members");
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
        const sf_cuts cuts = side == SUREFFT_SIGNAL ? split->signal : split->spectrum;
        for (int g = 0; g < 2; g++) {
            if (split->grid[g] > 1 && cuts.axis[g] >= 0) {
                fprintf(out, "; the %s is cut along axis %d", sf_side_name(side), cuts.axis[g]);
            }
        }
    }
    fputc('\n', out);
}

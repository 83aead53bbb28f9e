/* Cosine and sine transforms of n samples x, as maps around a Fourier transform. (Makhoul, "A fast
 * cosine transform in one and two dimensions", 1980.) With w(k, n) = exp(-2 pi i k / n):
 *
 * Type II. Take the even samples, then the odd ones backwards, and transform those n reals. Bin k
 * times 2 w(k, 4 n) is y[k] - i y[n - k]. Type III is the same the other way round.
 *
 * Type IV, even n. Transform the n / 2 points (x[2 t] + i x[n - 1 - 2 t]) w(4 t + 1, 8 n). Bin k
 * times 2 w(k, 2 n) is y[2 k] - i y[n - 1 - 2 k].
 *
 * Type IV, odd n. Order the samples as for type II, negate the odd ones, multiply by w(t, 2 n) and
 * transform n complex points. The real part of bin k times 2 w(2 k + 1, 8 n) is y[k].
 *
 * Type I is the real transform of the symmetric signal of 2 (n - 1) or 2 (n + 1) samples.
 *
 * A sine transform of type II or IV is the cosine transform of the samples with alternating signs,
 * in reverse order.
 *
 * Types I to III weigh their first or last sample differently from the rest. Orthogonalizing moves
 * the square root of that weight to the other side of the matrix, and the adjoint all of it.
 *
 * The half-complex kinds are the real transform, whose bin k is y[k] + i y[n - k]. Hartley's
 * transform is the same with each bin times 1 + i. */
#include "passes/tasks.h"

#include <math.h>

static sf_indexing negated(sf_indexing indexing, int piece) {
    indexing.negated[piece] ^= 1;
    return indexing;
}

/* Only indexings that keep to the even samples or to the odd ones within a piece come here. */
static void alternate_signs(sf_map *map) {
    for (sf_indexing *indexing = map->part; indexing < map->part + 2; indexing++) {
        indexing->negated[0] ^= indexing->start[0] % 2 != 0;
        indexing->negated[1] ^= indexing->start[1] % 2 != 0 && !sf_indexing_is_empty(indexing);
    }
}

static void reverse(sf_map *map, int64_t n) {
    for (sf_indexing *indexing = map->part; indexing < map->part + 2; indexing++) {
        if (!sf_indexing_is_empty(indexing)) {
            indexing->start[1] = n - 1 - indexing->start[1];
            indexing->slope[1] = -indexing->slope[1];
        }
    }
}

static void set_map(sf_task *task, int end, sf_indexing real, sf_indexing imaginary) {
    task->map[end].on = true;
    task->map[end].part[0] = real;
    task->map[end].part[1] = imaginary;
}

/* Point t is multiplied by w(first + step t, order). */
static void rotate(sf_task *task, int end, int64_t first, int64_t step, int64_t order) {
    task->map[end].weighting = SF_BY_POINT;
    task->weights[end] =
        (sf_table){.kind = SF_TABLE_ROTATIONS,
                   .order = order,
                   .first = first,
                   .step = step,
                   .count = task->real_end < 0 ? task->length : task->length / 2 + 1};
}

static sf_indexing evens_then_odds(int64_t n) {
    return (sf_indexing){.split = (n + 1) / 2, .start = {0, 2 * n - 1}, .slope = {2, -2}};
}

static void make_type_1(sf_task *task, int64_t n, bool sine, double edge) {
    task->real_end = SF_LOAD;
    task->length = 2 * (sine ? n + 1 : n - 1);
    sf_indexing mirrored = {.split = n, .start = {0, task->length}, .slope = {1, -1}};
    if (sine) {
        mirrored = (sf_indexing){n + 1, {-1, task->length - 1}, {1, -1}, {false, true}};
        set_map(task, SF_STORE, sf_no_samples(), negated(sf_straight_indexing(-1, 1), 1));
    } else {
        set_map(task, SF_STORE, sf_straight_indexing(0, 1), sf_no_samples());
    }
    set_map(task, SF_LOAD, mirrored, mirrored);
    if (edge != 1 && !sine) {
        task->map[SF_LOAD].weighting = SF_BY_SAMPLE;
        task->weights[SF_LOAD] = sf_window_table(SUREFFT_NO_WINDOW, n, NULL);
        task->weights[SF_LOAD].edges = (sf_edges){edge, edge};
        rotate(task, SF_STORE, 0, 0, 1);
        task->weights[SF_STORE].edges = (sf_edges){1 / edge, 1 / edge};
    }
}

/* Type II has its real signal at the load, and type III at the store. */
static void make_type_2_or_3(sf_task *task, int64_t n, int real_end, double edge) {
    const bool second = real_end == SF_LOAD;
    task->real_end = real_end;
    task->conjugate[SF_LOAD] = task->conjugate[SF_STORE] = !second;
    task->scale *= second ? 2 : 1;
    set_map(task, real_end, evens_then_odds(n), evens_then_odds(n));
    set_map(task, !real_end, sf_straight_indexing(0, 1), negated(sf_straight_indexing(n, -1), 1));
    rotate(task, !real_end, 0, second ? 1 : -1, 4 * n);
    task->weights[!real_end].edges.first = edge == 1 ? 0 : second ? 1 / edge : edge;
}

static void make_type_4(sf_task *task, int64_t n) {
    task->scale *= 2;
    if (n % 2 == 0) {
        const sf_indexing evens = sf_straight_indexing(0, 2);
        const sf_indexing odds = sf_straight_indexing(n - 1, -2);
        task->length = n / 2;
        set_map(task, SF_LOAD, evens, odds);
        set_map(task, SF_STORE, evens, negated(odds, 1));
        rotate(task, SF_LOAD, 1, 4, 8 * n);
        rotate(task, SF_STORE, 0, 1, 2 * n);
    } else {
        set_map(task, SF_LOAD, negated(evens_then_odds(n), 1), sf_no_samples());
        set_map(task, SF_STORE, sf_straight_indexing(0, 1), sf_no_samples());
        rotate(task, SF_LOAD, 0, 1, 2 * n);
        rotate(task, SF_STORE, 1, 2, 8 * n);
    }
}

/* The adjoints weigh the bins as in weigh_adjoint_bins, in tasks.c. */
static void make_half_complex(sf_task *task, int64_t n, surefft_kind kind, bool adjoint) {
    const bool inverse = kind == SUREFFT_HC2R;
    const int bins_end = inverse ? SF_LOAD : SF_STORE;
    const sf_indexing straight = sf_straight_indexing(0, 1);
    /* Bin 0 and the middle bin have no imaginary part, so their indices are out of range. */
    const sf_indexing backwards = {.split = (n + 1) / 2, .start = {n, -1}, .slope = {-1, -1}};
    task->real_end = !bins_end;
    task->conjugate[SF_LOAD] = task->conjugate[SF_STORE] = inverse;
    set_map(task, bins_end, straight, backwards);
    if (kind == SUREFFT_DHT) {
        rotate(task, bins_end, 7, 0, 8);
        task->scale *= M_SQRT2;
    } else if (adjoint) {
        const double square = inverse ? 4 : 0.25;
        rotate(task, bins_end, 0, 0, 1);
        task->weights[bins_end].edges = (sf_edges){square, n % 2 == 0 ? square : 0};
        task->scale *= inverse ? 0.5 : 2;
    }
}

void sf_make_cosine_task(const sf_problem *problem, sf_direction direction, sf_task *task) {
    const int64_t n = task->length;
    const sf_matrix matrix = sf_matrix_of_axis(problem, direction, task->axis);
    const surefft_kind kind = matrix.kind;
    const bool sine = kind >= SUREFFT_DST1;
    const int type = 1 + (int)kind - (sine ? SUREFFT_DST1 : SUREFFT_DCT1);
    const double edge = matrix.edge;
    task->by_parts = sf_problem_width(problem) == 2;
    task->conjugate[SF_LOAD] = task->conjugate[SF_STORE] = false;
    if (!sf_is_cosine_or_sine(kind)) {
        make_half_complex(task, n, kind, sf_has_axis(problem->adjoint, task->axis));
        return;
    }
    if (type == 1) {
        make_type_1(task, n, sine, edge);
        return;
    }
    const bool third = type == 3;
    if (type == 4) {
        make_type_4(task, n);
    } else {
        make_type_2_or_3(task, n, third ? SF_STORE : SF_LOAD, edge);
    }
    if (sine) {
        alternate_signs(&task->map[third ? SF_STORE : SF_LOAD]);
        reverse(&task->map[third ? SF_LOAD : SF_STORE], n);
    }
}

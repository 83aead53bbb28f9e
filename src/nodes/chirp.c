/* The chirp z-transform, by Bluestein's convolution. Bin k is the sum of x[t] z_k^-t, where
 * z_k = z_0 r^k. Since 2 t k = t^2 + k^2 - (k - t)^2, with the chirp c[j] = r^(-j^2 / 2) it is
 *
 *     c[k] times the sum over t of (x[t] z_0^-t c[t]) / c[k - t].
 *
 * The kernel multiplies by the two outer factors, and the child convolves. The adjoint has the same
 * form, with the two factors exchanged and everything conjugated. */
#include "nodes/kernels/chirp.h"

#include "nodes/parent.h"

#include <stdlib.h>

/* The tables. The first two are doubles, and have the numbers of their sides. */
enum {
    FILTER = SUREFFT_SPECTRUM + 1,
    FILTER_SPECTRUM,
    TABLES
};

typedef struct {
    sf_parent parent;
    sf_chunk members;
    sf_node *child;
    int64_t offset[TABLES];
    int64_t result_offset; /* of the child's result in scratch, which starts with its signal */
} chirp_node;

static int64_t count_points(const sf_problem *problem, surefft_side side) {
    return problem->side[side].length[problem->time_axis];
}

static sf_direction direction_of(const sf_problem *problem) {
    return problem->is_adjoint ? SF_INVERSE : SF_FORWARD;
}

static surefft_status plan(sf_parent *parent) {
    chirp_node *node = (chirp_node *)parent;
    const sf_problem *problem = &parent->local.problem;
    const int64_t inputs = count_points(problem, problem->reads[direction_of(problem)]);
    const int64_t outputs = count_points(problem, problem->writes[direction_of(problem)]);
    const int64_t taps = inputs + outputs - 1;
    const int64_t point_bytes = 2 * (int64_t)problem->scalar_bytes;
    node->members = sf_chunk_choose(problem, parent->budget / ((inputs + outputs) * point_bytes));
    const surefft_problem given = {
        .size = sizeof given,
        .precision = problem->scalar_bytes == sizeof(float) ? SUREFFT_F32 : SUREFFT_F64,
        .rank = 2,
        .axis_count = 1,
        .axes = {1},
        .shape = {node->members.count, inputs},
        .convolution = SUREFFT_VALID,
        .filter_shape = {1, taps},
    };
    sf_problem child;
    SF_TRY(sf_problem_create(&given, &child));
    SF_TRY(sf_parent_add_child(parent, child, "the convolution", &node->child));
    const int64_t bytes[TABLES] = {
        count_points(problem, SUREFFT_SIGNAL) * (int64_t)sizeof(sf_complex),
        count_points(problem, SUREFFT_SPECTRUM) * (int64_t)sizeof(sf_complex), taps * point_bytes,
        (int64_t)sf_side_bytes(&child, SUREFFT_SPECTRUM)};
    parent->own_table_bytes = 0;
    for (int table = 0; table < TABLES; table++) {
        node->offset[table] = parent->own_table_bytes;
        parent->own_table_bytes += sf_round_up(bytes[table], SF_ALIGNMENT);
    }
    node->result_offset = sf_round_up(node->members.count * inputs * point_bytes, SF_ALIGNMENT);
    parent->own_scratch_bytes =
        node->result_offset +
        sf_round_up(node->members.count * outputs * point_bytes, SF_ALIGNMENT);
    return SUREFFT_OK;
}

/* Returns a × b modulo n, from 0 on. Here b may be negative. */
static int64_t product_modulo(int64_t a, int64_t b, int64_t n) {
    const int64_t rest = (int64_t)((__int128)a * b % n);
    return rest < 0 ? rest + n : rest;
}

static long double value_of(sf_fraction fraction) {
    return (long double)fraction.numerator / fraction.denominator;
}

static sf_wide scaled(sf_wide value, long double factor) {
    return (sf_wide){value.re * factor, value.im * factor};
}

/* Returns c[j], or with a `power` of -1 its inverse. Its angle is reduced in integers. */
static sf_wide chirp_at(const sf_chirp *chirp, int64_t j, int power) {
    const int64_t order = 2 * chirp->step.denominator;
    const int64_t turns =
        product_modulo(product_modulo(j, j, order), power * chirp->step.numerator, order);
    const sf_wide root = sf_root(turns, order);
    return chirp->growth.numerator
               ? scaled(root, expl(-power * value_of(chirp->growth) * j * j / 2))
               : root;
}

/* Returns z_0^-t c[t]. */
static sf_wide modulation_at(const sf_chirp *chirp, int64_t t) {
    const sf_wide a = chirp_at(chirp, t, 1);
    const sf_wide b = sf_root(product_modulo(t, chirp->start.numerator, chirp->start.denominator),
                              chirp->start.denominator);
    const sf_wide product = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    return chirp->radius.numerator ? scaled(product, expl(-value_of(chirp->radius) * t)) : product;
}

static void put(const sf_problem *problem, sf_column to, int64_t index, sf_wide value) {
    sf_put(to, index,
           (sf_complex){(double)value.re, (double)(problem->is_adjoint ? -value.im : value.im)});
}

/* The window goes into the signal's factors, and the norm into the spectrum's. */
static void fill_with(const chirp_node *node, const double *window, char *tables) {
    const sf_problem *problem = &node->parent.local.problem;
    const sf_chirp *chirp = &problem->chirp;
    const sf_column of_signal = {tables + node->offset[SUREFFT_SIGNAL], sizeof(double)};
    const sf_column of_spectrum = {tables + node->offset[SUREFFT_SPECTRUM], sizeof(double)};
    const sf_column filter = {tables + node->offset[FILTER], (size_t)problem->scalar_bytes};
    const double scale = sf_problem_scale(problem, direction_of(problem));
    for (int64_t t = 0; t < count_points(problem, SUREFFT_SIGNAL); t++) {
        put(problem, of_signal, t, scaled(modulation_at(chirp, t), window[t]));
    }
    for (int64_t k = 0; k < count_points(problem, SUREFFT_SPECTRUM); k++) {
        put(problem, of_spectrum, k, scaled(chirp_at(chirp, k, 1), scale));
    }
    const int64_t inputs = count_points(problem, problem->reads[direction_of(problem)]);
    const int64_t outputs = count_points(problem, problem->writes[direction_of(problem)]);
    for (int64_t j = 0; j < sf_max(inputs, outputs); j++) {
        const sf_wide tap = chirp_at(chirp, j, -1);
        if (j < inputs) {
            put(problem, filter, inputs - 1 - j, tap);
        }
        if (j < outputs) {
            put(problem, filter, inputs - 1 + j, tap);
        }
    }
}

static surefft_status fill(const sf_parent *parent, char *tables) {
    double *window = NULL;
    const surefft_status status = sf_parent_find_window(
        parent, count_points(&parent->local.problem, SUREFFT_SIGNAL), &window);
    if (status == SUREFFT_OK) {
        fill_with((const chirp_node *)parent, window, tables);
    }
    free(window);
    return status;
}

static surefft_status transform_filter(const sf_parent_run *run) {
    const chirp_node *node = (const chirp_node *)run->parent;
    char *const zero[SF_SIDES] = {[SUREFFT_FILTER] = run->tables + node->offset[FILTER],
                                  [SUREFFT_SPECTRUM] = run->tables + node->offset[FILTER_SPECTRUM]};
    return sf_parent_run_child(run, node->child, SF_FORWARD, zero);
}

static void take_block(void *job, int64_t block, int worker) {
    (void)worker;
    const sf_chirp_job own = *(const sf_chirp_job *)job; /* which no store can then change */
    sf_chirp_block(&own, block, 0, 1);
}

/* Moves a chunk between one side and its packed lines. */
static surefft_status multiply(const sf_parent_run *run, surefft_side side, bool stores,
                               char *lines) {
    const chirp_node *node = (const chirp_node *)run->parent;
    const sf_problem *problem = &node->parent.local.problem;
    const uint32_t reduction = stores ? problem->reduction : 0;
    sf_chirp_job job = {
        .stores = stores,
        .scalar_bytes = problem->scalar_bytes,
        .width = problem->side[side].width,
        .kept = reduction == SUREFFT_POWER ? SF_KEEP_POWER
                : reduction                ? SF_KEEP_MAGNITUDE
                                           : SF_KEEP_VALUE,
        .storage = problem->storage[side],
        .array = run->run->side[side].zero,
        .stride = problem->side[side].stride[problem->time_axis],
        .members = sf_chunk_members(problem, &node->members, side),
        .lines = lines,
        .chirp = (const double *)(run->tables + node->offset[side]),
        .count = count_points(problem, side),
    };
    return sf_parent_run_kernel(run, node->members.count, job.count, &job);
}

static surefft_status take_chunk(const sf_parent_run *run) {
    const chirp_node *node = (const chirp_node *)run->parent;
    const sf_problem *problem = &node->parent.local.problem;
    char *const zero[SF_SIDES] = {[SUREFFT_SIGNAL] = run->scratch,
                                  [SUREFFT_SPECTRUM] = run->tables + node->offset[FILTER_SPECTRUM],
                                  [SUREFFT_RESULT] = run->scratch + node->result_offset};
    SF_TRY(multiply(run, problem->reads[run->run->direction], false, zero[SUREFFT_SIGNAL]));
    SF_TRY(sf_parent_run_child(run, node->child, SF_CONVOLVE, zero));
    return multiply(run, problem->writes[run->run->direction], true, zero[SUREFFT_RESULT]);
}

static surefft_status queue(const sf_parent_run *run) {
    return sf_parent_take_chunks(run, &((const chirp_node *)run->parent)->members, take_chunk);
}

const sf_parent_kind sf_chirp_kind = {.title = "a chirp z-transform",
                                      .bytes = sizeof(chirp_node),
                                      .plan = plan,
                                      .fill = fill,
                                      .complete = transform_filter,
                                      .queue = queue,
                                      .kernel = "surefft_chirp",
                                      .take_block = take_block};

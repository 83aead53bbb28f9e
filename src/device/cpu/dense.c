/* Decides whether a pass is a product with a matrix, and describes that matrix: see
 * kernels/dense.c. */
#include "device/cpu/plan.h"

#include "base/integers.h"
#include "base/status.h"

#include <math.h>

/* The errors of a sum of equal terms, as in a constant signal, add up in step. These many terms
 * keep them within the contract's bounds, which allow cosines twice as much. */
enum {
    MOST_FOURIER_TERMS = 25,
    MOST_COSINE_TERMS = 48
};

enum {
    FEWEST_ACROSS = 4 /* neighbouring lines: each run of them is a call of the product */
};

/* A line of n points costs n / lanes multiply-adds for each. A mapped pass costs about 12. */
bool sf_cpu_prefers_matrix(const sf_builder *builder, const sf_task *task) {
    const sf_problem *problem = builder->problem;
    const int lanes = builder->target->vector_bytes / problem->scalar_bytes;
    return task->axis >= 0 && problem->kind[task->axis] && !task->map[SF_STORE].reduction &&
           !task->view[SF_LOAD].storage && !task->view[SF_STORE].storage &&
           problem->length[task->axis] <= sf_min(12 * (int64_t)lanes, MOST_COSINE_TERMS);
}

/* Sets one end of a real Fourier transform, or returns false if a matrix cannot reach it. */
static bool describe_fourier_end(const sf_pass *pass, int end, int real_end, sf_cpu_dense *dense) {
    const sf_end *spec = &pass->recipe.pattern.end[end];
    const sf_port *port = &pass->port[end];
    if (end != real_end) {
        dense->stride[end] = 1;
        dense->gap[end] = port->stride - 2;
        return spec->interleaved && !spec->indexed;
    }
    dense->stride[end] = spec->form == SF_REAL ? port->stride : port->imaginary;
    if (pass->recipe.pattern.end[!end].form == SF_ONE_SIDED) {
        return !spec->indexed && spec->form == SF_REAL;
    }
    return !spec->indexed && port->stride == 2 * port->imaginary &&
           port->conjugate == (end == SF_STORE);
}

static bool is_spectrum(const sf_end *spec) {
    return spec->form == SF_PACKED || spec->form == SF_ONE_SIDED;
}

/* Sets the counts and the strides, these in scalars. Returns false if no matrix does the pass. */
static bool describe(const sf_pass *pass, sf_cpu_dense *dense) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    if (sf_pattern_is_matrix(pattern)) {
        *dense =
            (sf_cpu_dense){pattern->end[SF_LOAD].points, pattern->end[SF_STORE].points,
                           .stride = {pass->port[SF_LOAD].stride, pass->port[SF_STORE].stride}};
        return true;
    }
    const int real_end = is_spectrum(&pattern->end[SF_LOAD]) ? SF_STORE : SF_LOAD;
    if (!is_spectrum(&pattern->end[!real_end]) || pass->real_length + 2 > SF_CPU_LONGEST_DENSE ||
        pass->twiddle_order != 0 || sf_pattern_is_shortened(pattern)) {
        return false;
    }
    /* The imaginary parts of bin 0, and of an even row's last bin, are never read. */
    const int n = (int)pass->real_length;
    *dense = real_end == SF_LOAD ? (sf_cpu_dense){.inputs = n, .outputs = n / 2 * 2 + 2}
                                 : (sf_cpu_dense){.inputs = n + 1, .outputs = n, .skipped = 1};
    return describe_fourier_end(pass, SF_LOAD, real_end, dense) &&
           describe_fourier_end(pass, SF_STORE, real_end, dense);
}

/* Whether the lanes can hold neighbouring lines, of which there are `run` side by side. */
static bool can_go_across(const sf_cpu_vectors *vectors, const sf_pass *pass, int64_t run) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    const bool is_matrix = sf_pattern_is_matrix(pattern);
    bool can = is_matrix ? run >= FEWEST_ACROSS : pass->real_length / 2 < SF_CPU_MOST_COLUMN_BINS;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        can &= pass->loop[0].stride[end] == 1 + is_spectrum(&pattern->end[end]);
    }
    return can && run >= vectors->lanes;
}

/* Returns the cost of one line, in a run of so many. */
static double line_cost(const sf_cpu_vectors *vectors, const sf_pass *pass,
                        const sf_cpu_dense *dense, int64_t run) {
    /* Without FMA, a term takes two instructions. */
    const double term = vectors->slowness * (vectors->bytes > 16 ? 0.55 : 0.8);
    if (dense->across) {
        const int64_t bins = pass->real_length / 2 + 1;
        const double cost = sf_pattern_is_matrix(&pass->recipe.pattern)
                                ? dense->inputs * (term * dense->outputs + 2)
                                : (double)bins * (term * 2 * (double)bins + 4 * vectors->slowness);
        return (double)sf_divide_up(run, vectors->lanes) / (double)run * cost;
    }
    const double row_vectors = (double)sf_divide_up(dense->outputs, vectors->lanes);
    const bool scatters = dense->stride[SF_STORE] != 1 || dense->gap[SF_STORE] != 0 ||
                          dense->outputs < vectors->lanes;
    const double gathering = dense->gap[SF_LOAD] != 0;
    return dense->inputs * (term * (row_vectors + (dense->mirror > 0)) + 0.3 + gathering) +
           (scatters ? 1.5 * dense->outputs : row_vectors);
}

/* Turns the distances into bytes, and returns those of the tile. */
static int64_t lay_out(const sf_cpu_vectors *vectors, int64_t lines, sf_cpu_dense *dense) {
    const int64_t scalar_bytes = vectors->bytes / vectors->lanes;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        dense->stride[end] *= scalar_bytes;
        dense->gap[end] *= scalar_bytes;
    }
    dense->pitch = sf_divide_up(dense->outputs, vectors->lanes) * vectors->bytes;
    if (dense->across) {
        dense->lines = INT32_MAX;
        return (SF_CPU_PANEL_VECTORS * (int64_t)dense->inputs + dense->outputs) * vectors->bytes;
    }
    dense->lines = (int)sf_min(lines, sf_round_up(SF_CPU_FIRST_CACHE / 4 / dense->pitch, 4));
    const int64_t gathered = dense->gap[SF_LOAD] != 0 ? (dense->inputs + 1) * scalar_bytes : 0;
    return dense->lines * (dense->pitch + gathered);
}

double sf_cpu_dense_choose(const sf_cpu_vectors *vectors, const sf_pass *pass, int64_t lines,
                           sf_cpu_recipe *recipe) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    sf_cpu_dense dense;
    if (!describe(pass, &dense)) {
        return INFINITY;
    }
    const sf_loop *loop = &pass->loop[0];
    const int64_t run = pass->loop_count == 0 ? 1 : loop->axis < 0 ? loop->length : lines;
    dense.across = can_go_across(vectors, pass, run);
    /* Folding takes a load and an addition for each term that remains. */
    if (is_spectrum(&pattern->end[SF_STORE]) &&
        (dense.across || dense.outputs > 2 * vectors->lanes)) {
        dense.mirror = dense.inputs;
        dense.inputs = dense.inputs / 2 + 1;
    }
    if (dense.inputs > MOST_FOURIER_TERMS && !sf_pattern_is_matrix(pattern)) {
        return INFINITY;
    }
    const double cost = line_cost(vectors, pass, &dense, run);
    const int64_t bytes = lay_out(vectors, lines, &dense);
    *recipe = (sf_cpu_recipe){.kernel = SF_CPU_DENSE,
                              .lanes = vectors->lanes,
                              .tile_bytes = sf_round_up(bytes, SF_ALIGNMENT),
                              .dense = dense};
    return 20 + (double)lines * cost;
}

surefft_status sf_cpu_dense_add_tables(sf_builder *builder, sf_pass *pass) {
    const sf_problem *problem = builder->problem;
    const sf_pattern *pattern = &pass->recipe.pattern;
    sf_cpu_recipe *recipe = sf_cpu_recipe_of(pass);
    sf_cpu_dense *dense = &recipe->dense;
    sf_matrix matrix = {SUREFFT_REAL, .length = pass->real_length};
    if (sf_pattern_is_matrix(pattern)) {
        matrix = sf_matrix_of_axis(problem, (sf_direction)builder->schedule, pass->axis);
    } else {
        matrix.folded = dense->mirror > 0;
        matrix.inverse = dense->skipped > 0;
        matrix.conjugated =
            matrix.inverse ? !pass->port[SF_LOAD].conjugate : pass->port[SF_STORE].conjugate;
    }
    matrix.scale = pass->scale;
    const int64_t row = dense->pitch / pattern->scalar_bytes;
    const sf_table table = {SF_TABLE_DENSE,
                            sf_matrix_order(&matrix),
                            .step = dense->across ? row : recipe->lanes,
                            .count = dense->inputs * row / 2,
                            .inputs = dense->inputs,
                            .outputs = dense->outputs,
                            .matrix = matrix};
    return sf_tables_add(&builder->program->tables, table, &dense->matrix);
}

/* A plan in words: the grid, and what this rank transforms and sends in each step. */
#include "split/mpi/plan.h"

#include <inttypes.h>

/* A gather sends what the rank holds, and a scatter its lines, less what the two have in common. */
static int64_t bytes_sent(const surefft_mpi_plan *plan, const sf_mpi_step *step) {
    const sf_box lines = sf_cutting_box(&step->lines, plan->ranks.rank);
    int64_t count = 0;
    for (int end = SF_FROM; end <= SF_TO; end++) {
        const sf_box held =
            sf_cutting_box(&plan->route.cutting[step->place[end]], plan->ranks.rank);
        const sf_box kept = sf_box_intersection(&held, &lines);
        count += sf_box_count(end == SF_FROM ? &held : &lines) - sf_box_count(&kept);
    }
    return count * plan->route.complex_bytes;
}

static void print_step(FILE *out, const surefft_mpi_plan *plan, sf_direction direction, int index) {
    const sf_mpi_step *step = &plan->route.steps[direction][index];
    const sf_box piece = sf_step_piece(step, plan->ranks.rank, 0);
    fputs(__builtin_popcount(step->axes) > 1 ? "  axes" : "  axis", out);
    for (int axis = 0; axis < piece.rank; axis++) {
        if (sf_has_axis(step->axes, axis)) {
            fprintf(out, " %d", axis);
        }
    }
    fprintf(out, ": %" PRId64 " × (%s", sf_step_rounds(step),
            step->remote[SF_FROM] ? "gather, transform " : "transform ");
    for (int axis = 0; axis < piece.rank; axis++) {
        fprintf(out, "%s%" PRId64, axis ? "×" : "", piece.length[axis]);
    }
    fputs(step->remote[SF_TO] ? ", scatter)" : ")", out);
    const int peers = plan->kits[direction][index].peer_count;
    if (peers > 0) {
        fprintf(out, "; sends %" PRId64 " bytes; peers: %d", bytes_sent(plan, step), peers);
    }
    fputc('\n', out);
}

void sf_mpi_print(FILE *out, const void *subject) {
    const surefft_mpi_plan *plan = subject;
    const int32_t *grid = plan->route.grid;
    surefft_problem whole = plan->problem;
    whole.threads = 0;
    char token[SUREFFT_TOKEN_BYTES];
    if (surefft_token_format(&whole, token, sizeof token) == SUREFFT_OK) {
        fprintf(out, "problem: %s\n", token);
    }
    fprintf(out, "grid: %d×%d (%s)\n", grid[0], grid[1], grid[1] > 1 ? "pencils" : "slabs");
    fprintf(out, "rank %d: %s", plan->ranks.rank, plan->problem.device);
    if (!plan->gpu) {
        fprintf(out, "; threads: %" PRId64, plan->problem.threads);
    }
    fputc('\n', out);
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        if (sf_mpi_runs(plan, direction)) {
            fputs(direction == SF_FORWARD ? "forward:\n" : "inverse:\n", out);
            for (int i = 0; i < plan->route.count; i++) {
                print_step(out, plan, direction, i);
            }
        }
    }
}

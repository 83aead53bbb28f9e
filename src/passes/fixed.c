/* Which of a pass's strides and loops its kernel is made for. Constants save a GPU about a fifth of
 * its instructions, but what changes with the batch stays an argument, so that kernels are reused.
 */
#include "base/integers.h"
#include "passes/pass.h"

static bool fits_int(int64_t value) {
    return sf_abs(value) <= INT32_MAX;
}

/* Whether the batch is only the last loop, and lies beyond the points' strides. */
static bool is_settled(const sf_pass *pass) {
    for (int d = 0; d < pass->loop_count; d++) {
        const sf_loop *loop = &pass->loop[d];
        const bool outermost =
            d == pass->loop_count - 1 &&
            sf_loop_remoteness(loop, SF_LOAD) > sf_abs(pass->port[SF_LOAD].stride) &&
            sf_loop_remoteness(loop, SF_STORE) > sf_abs(pass->port[SF_STORE].stride);
        if (!loop->pairable && !outermost) {
            return false;
        }
    }
    return true;
}

static bool can_fix_loops(const sf_pass *pass) {
    int64_t lines = 1;
    for (const sf_loop *loop = pass->loop; loop < pass->loop + pass->loop_count; loop++) {
        if (lines > 1 << 30 || !fits_int(loop->stride[SF_LOAD]) || !fits_int(loop->weight) ||
            !fits_int(loop->stride[SF_STORE]) || !fits_int(loop->filter)) {
            return false;
        }
        lines = sf_product(lines, loop->length);
    }
    return pass->loop_count <= SF_FEW_LOOPS;
}

static int fixed_if(bool fixed, int64_t distance) {
    return fixed && fits_int(distance) ? (int)distance : 0;
}

void sf_pass_fix_geometry(sf_pass *pass) {
    sf_pattern *pattern = &pass->recipe.pattern;
    const bool settled = is_settled(pass);
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_port *port = &pass->port[end];
        sf_end *shape = &pattern->end[end];
        shape->stride = fixed_if(settled || shape->contiguous, port->stride);
        shape->imaginary = fixed_if(settled || shape->interleaved, port->imaginary);
        shape->partner = fixed_if(settled, port->partner);
        shape->mirror =
            fixed_if(shape->stride && (shape->form == SF_MIRRORED || shape->map.on), port->mirror);
    }
    pattern->located = (pass->loop_count > 1 && !settled) || !can_fix_loops(pass);
    pattern->fixed_loops = pattern->located ? 0 : (int)sf_max(0, pass->loop_count - 1);
    pattern->paired_loop = pattern->located ? -1 : pass->paired_loop;
    pattern->odd_rows = (int)(pass->rows % 2);
    for (int d = 0; d < pass->loop_count && !pattern->located; d++) {
        const sf_loop *loop = &pass->loop[d];
        pattern->loop[d] =
            (sf_fixed_loop){d < pattern->fixed_loops ? (int)loop->length : 0,
                            {(int)loop->stride[SF_LOAD], (int)loop->stride[SF_STORE]},
                            (int)loop->weight,
                            (int)loop->filter};
    }
}

/* A pass on the CPU, a tile at a time: load, transform, store. The build compiles this file for
 * each precision and each instruction set, and names the function SF_KERNEL. */
#include "cpu/hooks.h"
#include "cpu/levels.h"
#include "cpu/stages.h"

sf_cpu_kernel SF_KERNEL;

/* Along the fastest loop each line is a fixed step from the last, which saves the divisions. */
static void locate_lines(tile *t, int64_t first) {
    const sf_arguments *arguments = t->arguments;
    const sf_loop_arguments *loop = &arguments->loop[0];
    const bool regular = arguments->loop_count > 0 && arguments->real_digit == 0;
    int64_t steps_left = 0;
    for (int lane = 0; lane < t->used; lane++) {
        if (steps_left > 1) {
            sf_location *at = &t->at[lane];
            *at = at[-1];
            at->offset[SF_LOAD] += loop->stride[SF_LOAD];
            at->offset[SF_STORE] += loop->stride[SF_STORE];
            at->coordinate += loop->weight;
            steps_left--;
        } else {
            /* The last line of the loop comes here too, since it may lack a partner. */
            t->at[lane] = sf_locate(arguments, (uint64_t)(first + lane));
            steps_left = regular ? loop->length - 1 - (first + lane) % loop->length : 0;
        }
    }
    for (int lane = t->used; lane < SF_LANES; lane++) {
        t->at[lane] = t->at[lane - 1];
    }
}

void SF_KERNEL(const sf_recipe *recipe, const sf_arguments *arguments, int64_t first, int64_t end,
               char *memory) {
    const double *factors = arguments->factors_f64;
    tile t = {
        .recipe = recipe,
        .arguments = arguments,
        .factor = {{1, (scalar)factors[0]}, {(scalar)factors[1], (scalar)factors[2]}},
        .line = (point *)memory,
        .spectra = (point *)memory + recipe->tile.pitch,
    };
    for (; first < end; first += SF_LANES) {
        t.used = (int)sf_min(SF_LANES, end - first);
        locate_lines(&t, first);
        load_tile(&t);
        transform_lines(&recipe->line, arguments->table, t.line);
        store_tile(&t);
    }
}

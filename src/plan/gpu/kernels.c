/* Gives a GPU's passes their kernel: finds its design, lists it once, and adds up its cost. */
#include "base/arrays.h"
#include "base/integers.h"
#include "base/status.h"
#include "plan/builder.h"

/* A launch takes about as long as a sweep over this many bytes, with its ramps up and down. */
static const double launch_bytes = 8e6;

static int find_task(const sf_design *designs, int count, const sf_design *task) {
    int index = 0;
    while (index < count && !sf_design_same_task(&designs[index], task)) {
        index++;
    }
    return index;
}

static surefft_status find_design(const sf_builder *builder, sf_design *design) {
    const sf_advice *advice = builder->advice;
    sf_designs *known = builder->known;
    const int advised = find_task(advice->design, advice->design_count, design);
    const int index = find_task(known->design, known->count, design);
    if (advised < advice->design_count || index < known->count) {
        *design = advised < advice->design_count ? advice->design[advised] : known->design[index];
        return SUREFFT_OK;
    }
    SF_TRY(sf_design_choose(builder->target, design));
    return sf_append((void *)&known->design, &known->count, design, sizeof *design);
}

surefft_status sf_builder_add_kernel(sf_builder *builder, sf_design *design, sf_step *passes,
                                     int64_t lines, int *kernel) {
    sf_program *program = builder->program;
    const sf_pattern *first = &design->recipe[0].pattern;
    const sf_pattern *last = &design->recipe[design->count - 1].pattern;
    const int64_t points = sf_product(lines, passes->pass.recipe.pattern.length);
    for (int i = 0; i < design->count; i++) {
        design->recipe[i].pattern = passes[i].pass.recipe.pattern;
        design->recipe[i].pattern.small = points < sf_model_small_points(builder->target);
    }
    SF_TRY(find_design(builder, design));
    if (design->recipe[0].tile.threads == 0) {
        *kernel = -1;
        return sf_builder_dead_end(builder);
    }
    *kernel = find_task(program->design, program->kernel_count, design);
    if (*kernel == program->kernel_count) {
        SF_TRY(sf_append((void *)&program->design, &program->kernel_count, design, sizeof *design));
    }
    for (int i = 0; i < design->count; i++) {
        passes[i].pass.recipe = design->recipe[i];
        SF_TRY(sf_tables_add_for_pass(&program->tables, &passes[i].pass));
    }
    const double last_lines =
        design->count == 1 ? 1
                           : (double)design->unit_lines[design->count - 1] / design->unit_lines[0];
    const double bytes = fmax(
        sf_model_typical_bytes(builder->target, first),
        (double)lines * (sf_end_bytes(first, SF_LOAD) + last_lines * sf_end_bytes(last, SF_STORE)));
    sf_load load;
    builder->cost += (double)builder->repetitions *
                     (launch_bytes + bytes * sf_design_cost(builder->target, design, &load));
    return SUREFFT_OK;
}

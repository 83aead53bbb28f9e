/* Makes a problem's program, and makes it again with less scratch until it is within the workspace
 * limit. */
#include "passes/program.h"

#include "base/arrays.h"
#include "base/integers.h"
#include "base/status.h"
#include "passes/planner.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Each level quarters the scratch for chunks, and halves the threads. This one has neither. */
    LEANEST = 14
};

void sf_program_destroy(sf_program *program) {
    for (int i = 0; i < SF_SCHEDULES; i++) {
        free(program->schedule[i].step);
    }
    free(program->tables.table);
    free(program->design);
    free(program->decision);
    memset(program, 0, sizeof *program);
}

surefft_status sf_program_add_kernel(sf_program *program, const sf_design *design, int *kernel) {
    for (*kernel = 0; *kernel < program->kernel_count; ++*kernel) {
        if (memcmp(&program->design[*kernel], design, sizeof *design) == 0) {
            return SUREFFT_OK;
        }
    }
    return sf_append((void *)&program->design, &program->kernel_count, design, sizeof *design);
}

size_t sf_program_scratch_bytes(const sf_program *program) {
    int64_t bytes = program->copy_bytes + program->staging_bytes + program->line_bytes +
                    program->counter_bytes + program->tile_bytes * program->threads;
    for (int i = 0; i < SF_COUNT(program->spectra_bytes); i++) {
        bytes += program->spectra_bytes[i];
    }
    return (size_t)(bytes > 0 ? bytes + SF_ALIGNMENT : 0);
}

static void number_elements(const sf_problem *problem, sf_direction direction,
                            sf_program *program) {
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const surefft_side side = sf_side_at(problem, direction, end);
        if (sf_is_called(problem->storage[side])) {
            program->numbering[end] = sf_numbering_create(problem, side, end);
        }
    }
}

static surefft_status build(sf_builder builder, int level) {
    const sf_problem *problem = builder.problem;
    builder.target->planner->start(&builder);
    builder.staging_budget >>= 2 * level;
    builder.line_budget >>= 2 * level;
    builder.spectra_budget >>= 2 * level;
    builder.program->threads =
        (int)sf_max(1, sf_min(builder.program->threads, builder.target->threads >> level));
    builder.program->tables.scalar_bytes = problem->scalar_bytes;
    sf_builder_skip_filters(&builder);
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        builder.program->reads[direction] = problem->reads[direction];
        builder.program->writes[direction] = problem->writes[direction];
        if (problem->runs[direction] && sf_problem_has_work(problem, direction)) {
            number_elements(problem, direction, builder.program);
            builder.schedule = (int)(builder.direction = direction);
            SF_TRY(problem->writes[direction] != SUREFFT_RESULT
                       ? sf_build_direction(&builder, direction)
                   : problem->blocked ? sf_build_blocks(&builder)
                                      : sf_build_convolution(&builder));
        }
    }
    return SUREFFT_OK;
}

static surefft_status fit(const sf_builder *builder) {
    const size_t limit = builder->problem->workspace_limit;
    sf_program *program = builder->program;
    size_t least = SIZE_MAX;
    for (int level = 0; level <= LEANEST; level++) {
        sf_program_destroy(program);
        SF_TRY(build(*builder, level));
        const size_t needed = (size_t)program->tables.bytes + sf_program_scratch_bytes(program);
        if (limit == 0 || needed <= limit) {
            return SUREFFT_OK;
        }
        least = needed < least ? needed : least;
    }
    return sf_problem_refuse_workspace(builder->problem, least);
}

surefft_status sf_program_create(const sf_problem *problem, const sf_target *target,
                                 const sf_advice *advice, sf_program *program) {
    *program = (sf_program){0};
    /* The shared memory of callbacks comes after a block's own, each on a multiple of 16 bytes. */
    sf_target rest = *target;
    for (const sf_callback *own = problem->callback; own < problem->callback + 2; own++) {
        const int bytes =
            own->code && own->code->shared_bytes ? (int)own->code->shared_bytes + 16 : 0;
        rest.block_shared_bytes -= bytes;
        rest.reserved_shared_bytes += bytes;
    }
    const surefft_status status = fit(&(sf_builder){.problem = problem,
                                                    .target = &rest,
                                                    .advice = advice ? advice : &(sf_advice){0},
                                                    .program = program,
                                                    .ends = {SF_INPUT, SF_OUTPUT},
                                                    .staging = SF_STAGING,
                                                    .repetitions = 1});
    if (status != SUREFFT_OK) {
        sf_program_destroy(program);
    }
    return status == SF_NOT_APPLICABLE
               ? SF_FAIL(SUREFFT_ERROR_DEVICE,
                         "no kernel for the %s fits this device; please report this",
                         sf_problem_title(problem).text)
               : status;
}

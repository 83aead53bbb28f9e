/* Problems with every kind of option over MPI, against the verifier's reference. Every rank checks
 * the whole array, so all come to the same result. For a longer search, set SUREFFT_TEST_COUNT to
 * the number of problems, and SUREFFT_TEST_SEED to the seed of the first. */
#include "random_composite.h"
#include "random_problem.h"
#include "ranks.h"

#include <callbacks.h>
#include <parts.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    surefft_mpi_plan *plan;
    const surefft_plan *whole; /* the same problem on one device, which tells the shapes */
    surefft_plan *copier;      /* on this rank's device */
} split_plan;

static surefft_status allocate(const void *plan, surefft_side side, surefft_buffer *buffer) {
    return surefft_mpi_allocate(((const split_plan *)plan)->plan, side, buffer);
}

/* Moves a part's elements between its packed array and the whole one. */
static void move_part(const split_plan *split, surefft_side side, const surefft_part *part,
                      char *own, char *whole, bool inward) {
    surefft_layout layout = SUREFFT_INIT(surefft_layout);
    EXPECT_OK(surefft_plan_get_layout(split->whole, side, &layout));
    for (int64_t i = 0; i < ranks_count(part); i++, own += part->element_bytes) {
        char *element = whole;
        int64_t step = part->element_bytes;
        for (int64_t axis = part->rank - 1, rest = i; axis >= 0; rest /= part->shape[axis--]) {
            element += (part->start[axis] + rest % part->shape[axis]) * step;
            step *= layout.shape[axis];
        }
        memcpy(inward ? own : element, inward ? element : own, (size_t)part->element_bytes);
    }
}

/* Bytes that no rank holds come out as zeros. Parts that several hold have the same bits. */
static surefft_status copy(const void *plan, surefft_side side, const surefft_buffer *buffer,
                           void *packed, size_t bytes, bool inward) {
    const split_plan *split = plan;
    const surefft_part part = ranks_part(split->plan, side, world_rank);
    const size_t own_bytes = (size_t)(ranks_count(&part) * part.element_bytes);
    char *own = ranks_allocate(own_bytes);
    surefft_status status;
    if (inward) {
        move_part(split, side, &part, own, packed, true);
        status = surefft_mpi_copy_in(split->plan, side, buffer, own, own_bytes);
    } else {
        status = surefft_mpi_copy_out(split->plan, side, buffer, own, own_bytes);
        move_part(split, side, &part, own, memset(packed, 0, bytes), false);
        MPI_Allreduce(MPI_IN_PLACE, packed, (int)bytes, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    }
    free(own);
    return status;
}

/* Copies a callback's empty records from the host to this rank's device. */
static const surefft_buffer *send_records(const split_plan *split, const surefft_buffer *records,
                                          surefft_buffer *own) {
    if (!records) {
        return NULL;
    }
    EXPECT_OK(surefft_allocate_bytes(split->copier, records->bytes, own));
    EXPECT_OK(surefft_copy_bytes(split->copier, own, records));
    return own;
}

/* Merges every rank's records into those on the host, and frees this rank's. */
static void gather_records(const split_plan *split, const surefft_buffer *records,
                           surefft_buffer *own) {
    if (!records) {
        return;
    }
    const size_t bytes = records->bytes;
    char *all = ranks_allocate(bytes * (size_t)world_size);
    const surefft_buffer place = surefft_wrap(all + bytes * (size_t)world_rank, bytes);
    EXPECT_OK(surefft_copy_bytes(split->copier, &place, own));
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, all, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
    for (int rank = 0; rank < world_size; rank++) {
        verify_records_merge(records->data, all + bytes * (size_t)rank, bytes);
    }
    free(all);
    surefft_free(own);
}

static surefft_status start(surefft_mpi_plan *plan, verify_direction direction,
                            const surefft_buffer *const buffers[VERIFY_SIDES],
                            const surefft_run_options *options) {
    const surefft_buffer *input = buffers[verify_input(direction)];
    const surefft_buffer *output = buffers[verify_output(direction)];
    return direction == VERIFY_FORWARD   ? surefft_mpi_forward_with(plan, input, output, options)
           : direction == VERIFY_INVERSE ? surefft_mpi_inverse_with(plan, input, output, options)
           : direction == VERIFY_FILTER
               ? surefft_mpi_transform_filter(plan, input, output)
               : surefft_mpi_convolve_with(plan, input, buffers[SUREFFT_SPECTRUM], output, options);
}

static surefft_status run(const void *subject, verify_direction direction,
                          const surefft_buffer *const buffers[VERIFY_SIDES],
                          const surefft_run_options *given) {
    const split_plan *split = subject;
    surefft_buffer own[2] = {SUREFFT_INIT(surefft_buffer), SUREFFT_INIT(surefft_buffer)};
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.load_data = send_records(split, given->load_data, &own[0]);
    options.store_data = send_records(split, given->store_data, &own[1]);
    options.before = buffers[SUREFFT_BEFORE];
    options.after = buffers[SUREFFT_AFTER];
    const surefft_status status = start(split->plan, direction, buffers, &options);
    gather_records(split, given->load_data, &own[0]);
    gather_records(split, given->store_data, &own[1]);
    return status;
}

/* A GPU rank is given the callbacks without their functions for the CPU, as its users write them.
 */
static surefft_status create(surefft_problem problem, const surefft_mpi_options *options,
                             surefft_mpi_plan **plan) {
    const surefft_callback **given[] = {&problem.load, &problem.store};
    surefft_callback code[2];
    for (int end = 0; end < 2 && !device_is_cpu(); end++) {
        if (*given[end]) {
            code[end] = **given[end];
            code[end].function = NULL;
            *given[end] = &code[end];
        }
    }
    return surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, options, plan);
}

static void check_over_ranks(surefft_problem problem, surefft_mpi_options options, uint64_t seed) {
    double *window = ranks_allocate(verify_window_count(&problem) * sizeof *window);
    if (problem.window == SUREFFT_CUSTOM_WINDOW) {
        problem.window_values = window;
        problem.window_count = verify_window_count(&problem);
        for (size_t i = 0; i < problem.window_count; i++) {
            window[i] = 0.5 + (double)(i % 7) / 8;
        }
    }
    split_plan split = {0};
    surefft_plan *whole = NULL;
    const surefft_status status = create(problem, &options, &split.plan);
    EXPECT_THAT(status == SUREFFT_OK, "%s: %s", token_of(&problem).text, surefft_last_error());
    problem.device = "cpu";
    problem.workspace_limit = 0;
    if (split.plan && EXPECT_OK(surefft_plan_create(&problem, &whole))) {
        split.whole = whole;
        split.copier = ranks_copier(ranks_part(split.plan, SUREFFT_SIGNAL, world_rank).device);
        const verify_parts parts = {&split, allocate, copy, run};
        const verify_result result =
            verify_problem(&problem, (verify_options){.seed = seed, .parts = &parts});
        EXPECT_THAT(result.passed || world_rank > 0, "seed %d, pieces of %zu: %s\n%s", (int)seed,
                    options.piece_bytes, result.message, surefft_mpi_plan_text(split.plan));
    }
    surefft_plan_destroy(split.copier);
    surefft_plan_destroy(whole);
    surefft_mpi_plan_destroy(split.plan);
    free(window);
}

static void named_problems(void) {
    static const char *const tokens[] = {
        "r2c:7x10x16:axes=1,2",
        "r2c:9x10x12:convolve=circular:inplace",
        "c2c:9x10x12:lengths=12,0,16:centered:bins=7,0,0",
        "r2c:9x10x12:kinds=dct2,-,-:transposed",
        "r2c:1400:convolve=same:lengths=64:filter=9:before:after",
        "r2c:3x1x40:axes=2:frame=8:window=hamming",
    };
    for (int i = 0; i < COUNT(tokens); i++) {
        check_over_ranks(test_problem("%s", tokens[i]),
                         ranks_options(i % 2 ? 2 - world_size % 2 : 0, 0), 1);
    }
}

/* A piece reads more samples than it writes. In the first problem it overlaps the piece before. In
 * the second it reads all of an axis whose result is cropped. */
static void blocks_in_pieces(void) {
    check_over_ranks(test_problem("3x2x5x38:convolve=full:lengths=3,0,2,13:filter=1,2,1,5:before"),
                     ranks_options(world_size, 1443), 1);
    check_over_ranks(
        test_problem("99x19x7:convolve=same:lengths=10,14,0:filter=2,6,1:start=96,0,0"),
        ranks_options(world_size, 0), 1);
}

static void with_callbacks(void) {
    surefft_problem problem = test_problem("r2c:9x10");
    EXPECT(verify_add_callbacks(&problem, VERIFY_BOTH_CALLBACKS) && problem.load && problem.store);
    check_over_ranks(problem, ranks_options(0, 0), VERIFY_BOTH_CALLBACKS);
}

/* The last rank takes the least workspace that it is told of, so it has fewer slots than the rest.
 */
static void tighten(surefft_problem *problem, surefft_mpi_options options) {
    surefft_problem dry = *problem;
    dry.flags |= SUREFFT_DRY_RUN;
    dry.workspace_limit = world_rank == world_size - 1;
    surefft_mpi_plan *plan;
    const surefft_status status = surefft_mpi_plan_create(&dry, MPI_COMM_WORLD, &options, &plan);
    const char *needs = strstr(surefft_last_error(), "the plan needs ");
    if (status == SUREFFT_ERROR_WORKSPACE_LIMIT && needs && dry.workspace_limit) {
        problem->workspace_limit = strtoull(needs + strlen("the plan needs "), NULL, 10);
    }
    surefft_mpi_plan_destroy(plan);
}

static void random_problems(void) {
    for (int64_t i = 0; i < setting("SUREFFT_TEST_COUNT", device_is_cpu() ? 150 : 8); i++) {
        const uint64_t seed = (uint64_t)(setting("SUREFFT_TEST_SEED", 1) + i);
        uint64_t state = ~seed;
        surefft_problem problem =
            one_in(&state, 6)
                ? random_composite(&state)
                : (one_in(&state, 4) ? random_problem : random_problem_with_options)(seed, 2000);
        problem.flags &= ~(uint32_t)(SUREFFT_SIGNAL_STRIDED | SUREFFT_SPECTRUM_STRIDED |
                                     SUREFFT_FILTER_STRIDED | SUREFFT_CALLER_SCRATCH);
        problem.flags |= one_in(&state, 3) ? SUREFFT_TRANSPOSED : 0;
        problem.signal_imaginary_offset = problem.spectrum_imaginary_offset = 0;
        for (int axis = 0; axis < SUREFFT_MAX_RANK; axis++) {
            problem.signal_strides[axis] = problem.spectrum_strides[axis] = 0;
            problem.filter_strides[axis] = problem.result_strides[axis] = 0;
            problem.before_strides[axis] = problem.after_strides[axis] = 0;
        }
        if (one_in(&state, 4)) {
            verify_add_callbacks(&problem, seed);
        }
        int columns = (int)random_between(&state, 0, problem.rank >= 3 ? world_size : 1);
        while (columns > 0 && world_size % columns != 0) {
            columns--;
        }
        const size_t piece_bytes = one_in(&state, 3) ? 0 : (size_t)random_between(&state, 1, 3000);
        if (one_in(&state, 3)) {
            tighten(&problem, ranks_options(columns, piece_bytes));
        }
        check_over_ranks(problem, ranks_options(columns, piece_bytes), seed);
    }
}

static const test_case tests[] = {
    {"named_problems", named_problems},
    {"blocks_in_pieces", blocks_in_pieces},
    {"with_callbacks", with_callbacks},
    {"random_problems", random_problems},
};
RANKS_MAIN(tests)

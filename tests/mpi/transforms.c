/* Transforms over any number of ranks are right, on every grid. Shapes have at least 1024 points,
 * which the contract's bound asks for. */
#include "trial.h"

#include <complex.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static const char *const kinds[] = {"c2c:f32", "r2c:f64", "r2c:f32", "c2c:f64"};
static const char *const norms[] = {"backward", "ortho", "forward", "none"};
static const char *const placements[] = {"", ":inplace", ":transposed", ":inplace:transposed",
                                         ":overwrite"};

static void on_every_grid(surefft_problem problem, size_t piece_bytes) {
    for (int columns = 1; columns <= (problem.rank == 3 ? world_size : 1); columns++) {
        if (world_size % columns == 0) {
            trial_plan_and_run(problem, ranks_options(columns, piece_bytes));
        }
    }
}

static void kinds_and_placements(void) {
    const char *const shapes[] = {"13x10x9", "31x38", "7x11x14", "36x29"};
    for (int kind = 0; kind < COUNT(kinds); kind++) {
        for (int i = 0; i < COUNT(placements); i++) {
            for (int shape = kind / 2 * 2; shape < kind / 2 * 2 + 2; shape++) {
                const size_t piece_bytes = (kind + i) % 2 ? 0 : 1000;
                on_every_grid(test_problem("%s:%s%s:norm=%s", kinds[kind], shapes[shape],
                                           placements[i], norms[(kind + i / 2) % COUNT(norms)]),
                              piece_bytes);
            }
        }
    }
}

static void ranks_that_hold_nothing(void) {
    const char *const shapes[] = {"1x1x1030", "2x3x180", "300x2x2", "40x27x1",
                                  "1x35x31",  "1x1030",  "1031x1",  "515x2"};
    for (int shape = 0; shape < COUNT(shapes); shape++) {
        for (int i = 0; i < 4; i++) {
            const char *kind = kinds[(shape + i / 2) % COUNT(kinds)];
            on_every_grid(test_problem("%s:%s%s", kind, shapes[shape], placements[i]), 0);
        }
    }
}

static void one_direction(void) {
    on_every_grid(test_problem("r2c:f32:13x10x9:forward"), 0);
    on_every_grid(test_problem("r2c:f32:13x10x9:inverse:axes=0,-2,2"), 0);
}

/* Copies and transforms are large enough here to be shared among threads. */
static void threads_and_long_axes(void) {
    surefft_problem problem = test_problem("c2c:f64:32x64x64:inplace:forward");
    problem.threads = 1 + (world_rank + 1) % 3;
    trial_plan_and_run(problem, ranks_options(0, 0));
    trial_plan_and_run(test_problem("r2c:f32:40000x3:inverse"), ranks_options(0, 0));
}

/* A line is never cut, so here its share on a peer is several messages. */
static void messages_are_split(void) {
    ranks_sent = (ranks_traffic){0};
    on_every_grid(test_problem("c2c:f64:301x4"), 100);
    on_every_grid(test_problem("r2c:f32:2x3x190:transposed"), 100);
    EXPECT(ranks_sent.largest == (world_size > 1 ? 100 : 0));
}

/* While a piece is transformed, the one before is on its way out and the next on its way in. A
 * limit that has no room for that gives it up. */
static void rounds_overlap(void) {
    for (int tight = 0; tight < 2; tight++) {
        surefft_problem problem = test_problem("c2c:f64:48x720:forward");
        const surefft_mpi_options options = ranks_options(1, 16000);
        surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
        surefft_mpi_plan *plan;
        EXPECT_OK(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, &options, &plan));
        EXPECT_OK(surefft_mpi_plan_get_info(plan, &info));
        surefft_mpi_plan_destroy(plan);
        problem.workspace_limit =
            tight && world_size > 1 ? info.table_bytes + info.scratch_bytes - 1 : 0;
        ranks_sent = (ranks_traffic){0};
        trial_plan_and_run(problem, options);
        EXPECT((ranks_sent.overlaps > 0) == (!tight && world_size > 1));
    }
}

/* docs/guides/mpi.md gives this formula for each exchange among G ranks: (G - 1) / G of a part. */
static void bytes_sent(void) {
    for (int i = 0; i < 4; i++) {
        const int columns = i % 2 && world_size % 2 == 0 ? 2 : 1;
        const int rows = world_size / columns;
        const int64_t part = 12 * 12 * 12 * 8 / world_size;
        const int64_t exchanges = i / 2 ? 1 : 2;
        const int64_t across_rows = exchanges * (part - part / rows);
        ranks_sent = (ranks_traffic){0};
        const surefft_problem problem =
            test_problem("c2c:f32:12x12x12:forward%s", i / 2 ? ":transposed" : "");
        const surefft_mpi_options options = ranks_options(columns, 0);
        surefft_mpi_plan *plan;
        EXPECT_OK(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, &options, &plan));
        trial_run(&problem, MPI_COMM_WORLD, plan);
        EXPECT(ranks_sent.bytes == across_rows + exchanges * (part - part / columns));
        char words[64];
        snprintf(words, sizeof words, "sends %lld bytes", (long long)across_rows);
        EXPECT(rows == 1 || strstr(surefft_mpi_plan_text(plan), words));
        surefft_mpi_plan_destroy(plan);
    }
}

/* Two plans at once, on halves of the world, in reverse order of rank. */
static void other_communicators(void) {
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2, -world_rank, &half);
    const surefft_problem problem = test_problem(world_rank % 2 ? "r2c:13x10x9" : "c2c:31x38");
    surefft_mpi_plan *plan;
    EXPECT_OK(surefft_mpi_plan_create(&problem, half, NULL, &plan));
    /* The caller's receive must not catch a message of the library's. */
    MPI_Request waiting;
    char letter;
    MPI_Irecv(&letter, 1, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &waiting);
    trial_run(&problem, half, plan);
    MPI_Cancel(&waiting);
    MPI_Wait(&waiting, MPI_STATUS_IGNORE);
    surefft_mpi_plan_destroy(plan);
    MPI_Comm_free(&half);
}

/* Packs this rank's part of an array of three axes. */
static size_t take_part(const surefft_part *part, const int64_t *shape, const float complex *whole,
                        float complex *packed) {
    const int64_t count = ranks_count(part), *own = part->shape, *start = part->start;
    for (int64_t i = 0; i < count; i++) {
        const int64_t row =
            (start[0] + i / own[2] / own[1]) * shape[1] + start[1] + i / own[2] % own[1];
        packed[i] = whole[row * shape[2] + start[2] + i % own[2]];
    }
    return (size_t)count * sizeof *packed;
}

/* The ranks together must give what one process does. */
static void short_time_and_chirp(void) {
    static const char *const tokens[] = {"5x1x40:axes=2:frame=8:bins=5,11,8",
                                         "1x1x40:axes=2:frame=8:bins=1,11,8",
                                         "5x2x40:axes=2:chirp-step=1/99:bins=5,2,30"};
    float complex whole[2][440], own[440], found[440];
    for (int i = 0; i < COUNT(own); i++) {
        whole[0][i] = sinf((float)(i * i)) + I * cosf((float)i);
    }
    for (int i = 0; i < COUNT(tokens); i++) {
        const surefft_problem problem = test_problem("%s", tokens[i]);
        surefft_buffer at[] = {surefft_wrap(whole[0], sizeof own),
                               surefft_wrap(whole[1], sizeof own)};
        surefft_plan *alone = NULL;
        EXPECT_OK(surefft_plan_create(&problem, &alone));
        EXPECT_OK(surefft_forward(alone, &at[0], &at[1], NULL));
        surefft_plan_destroy(alone);

        surefft_mpi_plan *plan = NULL;
        EXPECT_OK(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, NULL, &plan));
        const surefft_part parts[] = {ranks_part(plan, SUREFFT_SIGNAL, world_rank),
                                      ranks_part(plan, SUREFFT_SPECTRUM, world_rank)};
        at[0] = surefft_wrap(own, take_part(&parts[0], problem.shape, whole[0], own));
        at[1] = surefft_wrap(found, sizeof found);
        EXPECT_OK(surefft_mpi_forward(plan, &at[0], &at[1]));
        take_part(&parts[1], problem.spectrum_shape, whole[1], own);
        for (int64_t j = 0; j < ranks_count(&parts[1]); j++) {
            EXPECT(cabsf(found[j] - own[j]) < 1e-5F);
        }
        surefft_mpi_plan_destroy(plan);
    }
}

static surefft_mpi_plan *plan_dry(const char *token) {
    surefft_problem problem = test_problem("%s", token);
    problem.flags |= SUREFFT_DRY_RUN;
    surefft_mpi_plan *plan;
    EXPECT_OK(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, NULL, &plan));
    return plan;
}

static void automatic_grid(void) {
    surefft_mpi_plan *cube = plan_dry("c2c:60x60x60");
    surefft_mpi_plan *sheet = plan_dry("c2c:1x60x60");
    EXPECT(ranks_part(cube, SUREFFT_SIGNAL, world_rank).shape[0] == 60 / world_size);
    EXPECT(ranks_part(sheet, SUREFFT_SIGNAL, world_rank).shape[1] == 60 / world_size);
    surefft_mpi_plan_destroy(cube);
    surefft_mpi_plan_destroy(sheet);
}

static void workspace_is_small(void) {
    surefft_mpi_plan *plan = plan_dry("r2c:f64:2048x1024x1024:inplace:threads=16");
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_OK(surefft_mpi_plan_get_info(plan, &info));
    EXPECT(info.table_bytes > 0 && info.table_bytes + info.scratch_bytes < 64 << 20);
    surefft_mpi_plan_destroy(plan);
    plan = plan_dry("r2c:f64:512x512x512:inplace:threads=1:limit=2000000");
    EXPECT_OK(surefft_mpi_plan_get_info(plan, &info));
    EXPECT(info.table_bytes + info.scratch_bytes <= 2000000);
    surefft_mpi_plan_destroy(plan);
}

/* In these the work array takes most of the workspace, and the first limit is too little even for
 * one child. The refusal names the lowest rank's need, and that rank has the largest part. */
static void the_need_that_is_named_is_enough(void) {
    static const char *const tokens[] = {"r2c:24x20x18", "c2c:36x30:transposed"};
    for (int i = 0; i < 2 && world_size > 1; i++) {
        surefft_problem problem = test_problem("%s:limit=100", tokens[i]);
        const surefft_mpi_options options = ranks_options(1, 0);
        surefft_mpi_plan *plan;
        EXPECT_ERROR(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, &options, &plan),
                     SUREFFT_ERROR_WORKSPACE_LIMIT, "the plan needs");
        problem.workspace_limit = test_needed_bytes();
        trial_plan_and_run(problem, options);
    }
}

/* The ranks are not bound, so each may run on every core. */
static void threads_share_the_node(void) {
    cpu_set_t cores;
    EXPECT(sched_getaffinity(0, sizeof cores, &cores) == 0);
    unsetenv("OMP_NUM_THREADS");
    surefft_problem problem = test_problem("c2c:8x8");
    problem.device = "cpu";
    surefft_mpi_plan *plan;
    EXPECT_OK(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, NULL, &plan));
    const int share = CPU_COUNT(&cores) / world_size;
    char words[32];
    snprintf(words, sizeof words, "threads: %d\n", share > 1 ? share : 1);
    EXPECT_THAT(strstr(surefft_mpi_plan_text(plan), words), "%s", surefft_mpi_plan_text(plan));
    surefft_mpi_plan_destroy(plan);
}

static const test_case tests[] = {
    {"kinds_and_placements", kinds_and_placements},
    {"ranks_that_hold_nothing", ranks_that_hold_nothing},
    {"one_direction", one_direction},
    {"threads_and_long_axes", threads_and_long_axes},
    {"messages_are_split", messages_are_split},
    {"rounds_overlap", rounds_overlap},
    {"bytes_sent", bytes_sent},
    {"other_communicators", other_communicators},
    {"short_time_and_chirp", short_time_and_chirp},
    {"automatic_grid", automatic_grid},
    {"workspace_is_small", workspace_is_small},
    {"the_need_that_is_named_is_enough", the_need_that_is_named_is_enough},
    {"threads_share_the_node", threads_share_the_node},
};
RANKS_MAIN(tests)

/* The engine's hooks on single points, which the kernels of pairs, hooked on the tile, do not use:
 * a ramp on the way in, and powers on the way out. */
#include "api/plan.h"
#include "base/status.h"
#include "device/cuda/engine.h"
#include "device/gpu/design.h"
#include "test.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum {
    LINES = 5,
    LENGTH = 60
};

static const char kernel[] =
    "#include \"device/gpu/kernels/pass.cuh\"\n"
    "extern __shared__ Complex shared_memory[];\n"
    "struct Arguments { sf_arguments pass; double slope; };\n"
    "struct Ramp : NoHooks {\n"
    "    double slope;\n"
    "    template <class Usual>\n"
    "    Complex load(const sf_location &, const Access &point, Usual usual) const {\n"
    "        return usual() * Complex{slope * point.index, 0};\n"
    "    }\n"
    "    template <class Usual>\n"
    "    void store(const sf_location &, const Access &point, Complex value, Usual usual) const {\n"
    "        usual(point.exists && point.index != 7, value * conjugate(value));\n"
    "    }\n"
    "};\n"
    "extern \"C\" __global__ void __launch_bounds__(Pass::threads, Pass::blocks)\n"
    "hooked(const Arguments given) {\n"
    "    transform_tile<Hooked<Pass, Ramp>>(given.pass, blockIdx.x, shared_memory,\n"
    "                                       Ramp{{}, given.slope});\n"
    "}\n";

static void print_source(FILE *out, const void *recipe) {
    sf_source_print_scalar(out, sizeof(double));
    sf_source_print_pass(out, recipe);
    fputs(kernel, out);
}

typedef struct {
    sf_pass pass;
    sf_tables tables;
    char *data;
} hooked_pass;

static surefft_status fill(const void *subject, char *tables) {
    return sf_tables_fill(&((const hooked_pass *)subject)->tables, NULL, tables);
}

static surefft_status queue(const sf_cuda_engine *engine, const void *subject, char *scratch,
                            const sf_capture *capture) {
    (void)scratch;
    const hooked_pass *hooked = subject;
    struct {
        sf_arguments pass;
        double slope;
    } arguments = {.slope = 0.25};
    char *const arrays[SF_ARRAYS] = {[SF_INPUT] = hooked->data, [SF_TABLES] = engine->tables};
    sf_pass_resolve(&hooked->pass, arrays, NULL, &arguments.pass);
    return sf_kernel_launch_pass(engine->kernels[0], &hooked->pass.recipe.tile, &arguments.pass,
                                 (sf_start){.stream = capture->stream});
}

static surefft_status run_hooked(const surefft_plan *plan, hooked_pass *hooked) {
    const sf_end end = {.points = LENGTH, .hook = SF_POINT_HOOK};
    const sf_port port = {.array = SF_INPUT, .stride = 2, .imaginary = 1};
    sf_pass *pass = &hooked->pass;
    *pass = (sf_pass){
        .recipe.pattern = {sizeof(double), LENGTH, {end, end}}, .port = {port, port}, .scale = 1};
    sf_pass_add_loop(pass,
                     (sf_loop){.length = LINES, .axis = -1, .stride = {2 * LENGTH, 2 * LENGTH}});
    sf_pass_arrange(pass, -1);
    SF_TRY(sf_recipe_choose(&plan->devices.device->target, &pass->recipe));
    SF_TRY(sf_tables_add_for_pass(&hooked->tables, pass));
    const sf_tile *tile = &pass->recipe.tile;
    const sf_kernel_spec spec = {"hooked",      print_source, &pass->recipe,   sizeof pass->recipe,
                                 tile->threads, tile->bytes,  tile->carve_out, .contracts = true};
    const sf_cuda_needs needs = {.device = plan->devices.device,
                                 .kernel_count = 1,
                                 .kernels = &spec,
                                 .table_bytes = (size_t)hooked->tables.bytes,
                                 .fill = fill,
                                 .subject = hooked};
    void *engine = NULL;
    SF_TRY(sf_cuda_engine_create(&needs, &engine));
    const surefft_status status =
        sf_cuda_engine_queue(engine, &(sf_cuda_work){.queue = queue, .subject = hooked});
    sf_cuda_engine_destroy(engine);
    return status;
}

static void hooks_see_each_point(void) {
    static double complex before[LINES][LENGTH], after[LINES][LENGTH];
    for (int n = 0; n < LINES * LENGTH; n++) {
        before[n / LENGTH][n % LENGTH] = sin(n * n) + I * cos(3 * n);
    }
    const surefft_problem problem = test_problem("c2c:f64:%dx%d:axes=1:inplace", LINES, LENGTH);
    surefft_plan *plan = NULL;
    surefft_buffer data = SUREFFT_INIT(surefft_buffer);
    hooked_pass hooked = {.tables.scalar_bytes = sizeof(double)};
    if (EXPECT_OK(surefft_plan_create(&problem, &plan)) &&
        EXPECT_OK(surefft_allocate(plan, SUREFFT_SIGNAL, &data))) {
        hooked.data = data.data;
        EXPECT_OK(surefft_copy_in(plan, SUREFFT_SIGNAL, &data, before, sizeof before));
        EXPECT_OK(run_hooked(plan, &hooked));
        EXPECT_OK(surefft_copy_out(plan, SUREFFT_SIGNAL, &data, after, sizeof after));
    }
    for (int n = 0; n < LINES * LENGTH; n++) {
        const int line = n / LENGTH, k = n % LENGTH;
        double complex bin = 0;
        for (int j = 0; j < LENGTH; j++) {
            bin += 0.25 * j * before[line][j] * cexp(-2 * M_PI * I * (j * k % LENGTH) / LENGTH);
        }
        EXPECT(cabs(after[line][k] - (k == 7 ? before[line][k] : bin * conj(bin))) < 1e-9);
    }
    free(hooked.tables.table);
    surefft_free(&data);
    surefft_plan_destroy(plan);
}

static const test_case tests[] = {{"hooks_see_each_point", hooks_see_each_point}};

TEST_MAIN(tests)

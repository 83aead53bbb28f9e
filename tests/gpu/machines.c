/* Machines other than the usual one: without a driver, NVRTC or a GPU, and with older, newer and
 * smaller GPUs. A process looks at its machine only once, so each is tried in a child. */
#include "job.h"
#include "process.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The test's own device is the CPU here, or the child would skip it. */
#define ON_CPU "SUREFFT_TEST_DEVICE", "cpu"

static void expect_cpu_only(const char *cause, const char *remedy) {
    surefft_problem problem = test_problem("c2c:f32:8:inplace");
    surefft_plan *plan = NULL;
    problem.device = "cuda";
    EXPECT_ERROR(surefft_plan_create(&problem, &plan), SUREFFT_ERROR_NO_DEVICE, cause);
    EXPECT_ERROR(surefft_plan_create(&problem, &plan), SUREFFT_ERROR_NO_DEVICE, remedy);
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_OK(surefft_workspace(&problem, &info));
    EXPECT(strcmp(info.device, "sm_90") == 0);

    problem.device = "auto";
    EXPECT_OK(surefft_plan_create(&problem, &plan));
    EXPECT_OK(surefft_plan_get_info(plan, &info));
    EXPECT(strcmp(info.device, "cpu") == 0);
    float values[16] = {3};
    const surefft_buffer data = surefft_wrap(values, sizeof values);
    EXPECT_OK(surefft_forward(plan, &data, &data, NULL));
    EXPECT(values[14] == 3);
    surefft_plan_destroy(plan);
}

/* The loader gives up at an empty file of the right name, whatever driver is installed. */
static void without_a_driver(void) {
    if (is_child()) {
        expect_cpu_only("no NVIDIA driver", "install");
        EXPECT(surefft_gpu_count() == 0);
        return;
    }
    const folder libraries = folder_create();
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/libcuda.so.1", libraries.path);
    EXPECT(close(creat(path, 0600)) == 0);
    expect_in_child(__func__, (const char *[]){"LD_LIBRARY_PATH", libraries.path, ON_CPU, NULL});
    folder_remove(&libraries);
}

static void without_nvrtc(void) {
    if (is_child()) {
        expect_cpu_only("NVRTC", "install");
        EXPECT(surefft_gpu_count() > 0);
        unsetenv("SUREFFT_NVRTC");
        surefft_device_info info = SUREFFT_INIT(surefft_device_info);
        EXPECT_OK(surefft_device_get_info("cuda", &info));
        return;
    }
    expect_in_child(__func__, (const char *[]){"SUREFFT_NVRTC", "libabsent.so", ON_CPU, NULL});
    expect_in_child(__func__, (const char *[]){"SUREFFT_NVRTC", "libm.so.6", ON_CPU, NULL});
}

static void with_a_driver_older_than_nvrtc(void) {
    if (is_child()) {
        expect_cpu_only("is NVRTC 13", "update the driver");
    } else if (needs_emulator("a real driver has only its own version")) {
        expect_in_child(__func__,
                        (const char *[]){"SUREFFT_EMULATOR_DRIVER", "12090", ON_CPU, NULL});
    }
}

static void without_a_gpu(void) {
    if (is_child()) {
        expect_cpu_only("no usable GPU", "CUDA_VISIBLE_DEVICES");
        EXPECT(surefft_gpu_count() == 0);
        return;
    }
    expect_in_child(__func__, (const char *[]){"CUDA_VISIBLE_DEVICES", "",
                                               "SUREFFT_EMULATOR_DEVICES", "0", ON_CPU, NULL});
}

static void auto_takes_the_first_gpu(void) {
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    EXPECT_OK(surefft_device_get_info("auto", &info));
    EXPECT(strcmp(info.device, "cuda:0") == 0);
    char beyond[32];
    snprintf(beyond, sizeof beyond, "cuda:%d", surefft_gpu_count());
    EXPECT_ERROR(surefft_device_get_info(beyond, &info), SUREFFT_ERROR_NO_DEVICE, beyond);
}

/* Each GPU needs its own copy of a kernel and of the tables. */
static void on_another_gpu(void) {
    if (is_child()) {
        for (int ordinal = 0; ordinal < 2; ordinal++) {
            void *context = NULL;
            CUDA(cuDevicePrimaryCtxRetain, &context, ordinal);
            CUDA(cuCtxSetCurrent, context);
            setenv("SUREFFT_TEST_DEVICE", ordinal == 0 ? "cuda:0" : "cuda:1", 1);
            expect_transform(WITH_SCRATCH);
        }
    } else if (surefft_gpu_count() < 2) {
        test_skip("there is only one GPU");
    } else {
        expect_in_child(__func__, (const char *[]){"SUREFFT_TEST_DEVICE", "cuda:1", NULL});
    }
}

/* These fit one block of an H100 but not of every GPU. The emulated sm_120 is newer than NVRTC. */
static void on_other_architectures(void) {
    if (is_child()) {
        use_primary_context();
        expect_transform("c2c:f32:2x5120:axes=1:forward");
        expect_transform("c2c:f32:2x7680:axes=1:forward");
        expect_transform("c2c:f32:16384:forward");
        expect_transform("c2c:f32:4093:forward");
        expect_transform("r2c:f32:1500x18:inverse");
    } else if (needs_emulator("a real GPU has only its own architecture")) {
        const char *const architectures[] = {"52", "75", "86", "120"};
        for (int i = 0; i < 4; i++) {
            expect_in_child(__func__, (const char *[]){"SUREFFT_EMULATOR_ARCHITECTURE",
                                                       architectures[i], NULL});
        }
    }
}

static const test_case tests[] = {
    {"without_a_driver", without_a_driver},
    {"without_nvrtc", without_nvrtc},
    {"without_a_gpu", without_a_gpu},
    {"auto_takes_the_first_gpu", auto_takes_the_first_gpu},
    {"with_a_driver_older_than_nvrtc", with_a_driver_older_than_nvrtc},
    {"on_another_gpu", on_another_gpu},
    {"on_other_architectures", on_other_architectures},
};

TEST_MAIN(tests)

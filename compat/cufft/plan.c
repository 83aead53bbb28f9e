/* Decides which variants of a plan are made when and whose scratch they use, and runs them. */
#include "plan.h"

#include "driver.h"
#include "oversized.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Programs for several GPUs take a work area of no bytes for a mistake. */
    LEAST_SPLIT_WORK_BYTES = 256,
    /* Scratch this small holds counters, for plans that cuFFT runs without a work area. Programs
     * run such plans on several streams at once, so the plan keeps it, and orders their turns. */
    MOST_KEPT_BYTES = 16 << 10
};

typedef struct {
    surefft_problem problem;
    char devices[MOST_GPUS * sizeof "cuda:2147483647,"];
} description;

static void describe(const plan *self, bool in_place, bool inverse, description *described) {
    transform held = self->transform;
    const bool slabs = self->gpu_count > 1 && !held.batched;
    if (slabs) { /* they are packed on the GPUs: a layout applies to the host's array alone */
        held.basic = true;
        memset(held.strides, 0, sizeof held.strides);
    }
    described->problem = transform_problem(&held, in_place, inverse);
    described->problem.flags |= SUREFFT_COMPILE_AS_NEEDED | (slabs ? SUREFFT_TRANSPOSED : 0U);
    described->problem.load = self->callbacks[INPUT].copy ? &self->callbacks[INPUT].code : NULL;
    described->problem.store = self->callbacks[OUTPUT].copy ? &self->callbacks[OUTPUT].code : NULL;
    described->problem.device = described->devices;
    char *next = described->devices;
    for (int i = 0; i < self->gpu_count; i++) {
        next += sprintf(next, "%scuda:%d", i > 0 ? "," : "", self->gpu[i]);
    }
}

/* Finds a variant's place, and its scratch, without making it. */
static result measure_variant(plan *self, bool in_place, bool inverse, variant **found) {
    inverse = inverse && !transform_is_reversible(&self->transform);
    *found = &self->variants[in_place][inverse];
    if ((*found)->measured) {
        return RESULT_SUCCESS;
    }
    description described;
    describe(self, in_place, inverse, &described);
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    TRY(translate(surefft_workspace(&described.problem, &info), RESULT_INTERNAL_ERROR));
    **found = (variant){.in_place = in_place,
                        .inverse = inverse,
                        .measured = true,
                        .scratch_bytes = info.scratch_bytes,
                        .late_scratch = SUREFFT_INIT(surefft_buffer)};
    return RESULT_SUCCESS;
}

static void log_variant(const plan *self, const variant *subject, const char *event) {
    description described;
    describe(self, subject->in_place, subject->inverse, &described);
    char token[SUREFFT_TOKEN_BYTES];
    if (surefft_token_format(&described.problem, token, sizeof token) == SUREFFT_OK) {
        log_line("plan %d %s %s on %s, with %zu bytes of scratch", self->handle, event, token,
                 described.devices, subject->scratch_bytes);
    }
}

/* Whether the run has scratch to use, and the caller has supplied enough on every GPU. */
static bool has_work_areas(const plan *self, const variant *subject) {
    bool found = subject->scratch_bytes > 0 && subject->scratch_bytes <= self->work_bytes;
    for (int i = 0; found && i < self->gpu_count; i++) {
        found = self->work_area[i];
    }
    return found;
}

static bool should_borrow(const plan *self, const variant *subject) {
    return self->manual ? subject->scratch_bytes <= self->work_bytes
                        : has_work_areas(self, subject);
}

static void destroy_variant(variant *subject) {
    surefft_free(&subject->late_scratch);
    surefft_plan_destroy(subject->plan);
    subject->plan = NULL;
}

result plan_find_variant(plan *self, bool in_place, bool inverse, variant **found) {
    TRY(measure_variant(self, in_place, inverse, found));
    variant *made = *found;
    if (made->plan) {
        return RESULT_SUCCESS;
    }
    made->borrows_scratch = should_borrow(self, made);
    description described;
    describe(self, in_place, made->inverse, &described);
    described.problem.flags |= made->borrows_scratch ? SUREFFT_CALLER_SCRATCH : 0U;
    TRY(translate(surefft_plan_create(&described.problem, &made->plan), RESULT_INTERNAL_ERROR));
    const bool may_be_oversized = self->gpu_count == 1 && !made->borrows_scratch;
    made->oversized = false;
    const result outcome =
        may_be_oversized ? oversized_examine(made, described.problem) : RESULT_SUCCESS;
    if (outcome == RESULT_SUCCESS) {
        log_variant(self, made, "prepares");
    } else {
        destroy_variant(made);
    }
    return outcome;
}

/* The work area is sized for the likely placement alone. The other may need a copy of the whole
 * array, as packed real data in place does, which every caller would then allocate for nothing. */
static bool is_likely_in_place(const plan *self) {
    return self->gpu_count > 1;
}

static result size_work_area(plan *self) {
    variant *likely = NULL;
    TRY(measure_variant(self, is_likely_in_place(self), type_is_inverse(self->transform.type),
                        &likely));
    const size_t bytes = likely->scratch_bytes;
    const bool kept = self->gpu_count == 1 && bytes <= MOST_KEPT_BYTES;
    self->work_bytes = bytes <= self->work_limit && !kept ? bytes : 0;
    if (self->gpu_count > 1 && self->work_bytes == 0) {
        self->work_bytes = LEAST_SPLIT_WORK_BYTES;
    }
    return RESULT_SUCCESS;
}

/* A program that leaves memory to cuFFT may run either way, and expects its first run to be as
 * quick and as safe as the rest. The frameworks, which do not, would only compile twice as much. */
static result make_variants(plan *self) {
    const bool inverse = type_is_inverse(self->transform.type);
    const bool likely = is_likely_in_place(self);
    variant *made = NULL;
    TRY(size_work_area(self));
    TRY(plan_find_variant(self, likely, inverse, &made));
    if (!self->manual && !likely && measure_variant(self, true, inverse, &made) == RESULT_SUCCESS &&
        made->scratch_bytes <= MOST_KEPT_BYTES) {
        /* If this fails, so will a run that needs it, and that says why. */
        (void)plan_find_variant(self, true, inverse, &made);
    }
    return RESULT_SUCCESS;
}

static result read_request(plan *draft, const request *asked) {
    TRY(transform_read(asked, &draft->transform));
    TRY(callbacks_check(draft->callbacks, &draft->transform, draft->gpu_count));
    draft->transform.has_callbacks = draft->callbacks[INPUT].copy || draft->callbacks[OUTPUT].copy;
    if (draft->gpu_count > 1 && transform_is_half(&draft->transform) && !draft->transform.batched) {
        return FAIL(
            RESULT_NOT_SUPPORTED,
            "one transform of 16-bit data cannot be split over %d GPUs; use one GPU, or 32 bits",
            draft->gpu_count);
    }
    TRY(driver_load());
    if (draft->gpu_count == 0) {
        draft->gpu[draft->gpu_count++] = driver_current_gpu();
    }
    return RESULT_SUCCESS;
}

void plan_get_work_bytes(const plan *self, size_t *bytes) {
    for (int i = 0; bytes && i < self->gpu_count; i++) {
        bytes[i] = self->work_bytes;
    }
}

result plan_estimate(const plan *self, const request *asked, size_t *bytes) {
    REQUIRE(bytes, "workSize");
    plan draft = {.work_limit = self->work_limit, .gpu_count = self->gpu_count};
    memcpy(draft.gpu, self->gpu, sizeof draft.gpu);
    memcpy(draft.callbacks, self->callbacks, sizeof draft.callbacks);
    TRY(read_request(&draft, asked));
    TRY(size_work_area(&draft));
    plan_get_work_bytes(&draft, bytes);
    return RESULT_SUCCESS;
}

result plan_make(plan *self, const request *asked, size_t *bytes) {
    if (self->made) {
        return FAIL(RESULT_INVALID_PLAN,
                    "plan %d has been made already; get another handle from cufftCreate",
                    self->handle);
    }
    const int chosen_gpus = self->gpu_count;
    result outcome = read_request(self, asked);
    outcome = outcome ? outcome : make_variants(self);
    if (outcome != RESULT_SUCCESS) {
        self->gpu_count = chosen_gpus;
        memset(self->variants, 0, sizeof self->variants); /* measured, for this request only */
        return outcome;
    }
    self->made = true;
    plan_get_work_bytes(self, bytes);
    return RESULT_SUCCESS;
}

static void destroy_all(variant variants[2][2]) {
    for (int i = 0; i < 4; i++) {
        destroy_variant(&variants[i / 2][i % 2]);
    }
}

result plan_remake(plan *self) {
    const size_t old_bytes = self->work_bytes;
    variant old[2][2];
    memcpy(old, self->variants, sizeof old);
    memset(self->variants, 0, sizeof old);
    const result outcome = make_variants(self);
    if (outcome == RESULT_SUCCESS) {
        destroy_all(old);
    } else {
        memcpy(self->variants, old, sizeof old);
        self->work_bytes = old_bytes;
    }
    return outcome;
}

/* The old variant goes first, so that this works on a GPU that is full. */
result plan_adopt_work_areas(plan *self) {
    for (int i = 0; i < 4; i++) {
        variant *subject = &self->variants[i / 2][i % 2];
        if (subject->plan && subject->borrows_scratch != should_borrow(self, subject)) {
            destroy_variant(subject);
            TRY(plan_find_variant(self, subject->in_place, subject->inverse, &subject));
        }
    }
    return RESULT_SUCCESS;
}

void plan_clear(plan *self) {
    destroy_all(self->variants);
    free(self->callbacks[INPUT].copy);
    free(self->callbacks[OUTPUT].copy);
}

result plan_check_made(const plan *self) {
    if (!self->made) {
        return FAIL(
            RESULT_INVALID_PLAN,
            "plan %d has not been made; call a cufftMakePlan function, and check its result",
            self->handle);
    }
    return RESULT_SUCCESS;
}

result plan_check_step(const plan *self, step needed) {
    const failure *earlier = &self->failures[needed];
    if (earlier->function) {
        return FAIL(RESULT_INVALID_PLAN, "plan %d cannot run, because %s failed: %s", self->handle,
                    earlier->function, earlier->message);
    }
    return RESULT_SUCCESS;
}

result plan_check_run(const plan *self, int type, int direction, bool *inverse) {
    TRY(plan_check_step(self, STEP_MAKING));
    TRY(plan_check_step(self, STEP_CALLBACK));
    TRY(plan_check_step(self, STEP_SHARED_SIZE));
    TRY(plan_check_made(self));
    const int planned = self->transform.type;
    if (type != ANY_TYPE && transform_is_half(&self->transform)) {
        warn("plan %d is for 16-bit data, and is run as such; call cufftXtExec%s", self->handle,
             self->gpu_count > 1 ? "Descriptor" : "");
    } else if (type != ANY_TYPE && type != planned) {
        warn("plan %d is of type CUFFT_%s, and is run as such by the function for CUFFT_%s",
             self->handle, type_name(planned), type_name(type));
    }
    const bool chosen = type_is_complex(planned);
    if (chosen && direction != DIRECTION_FORWARD && direction != DIRECTION_INVERSE) {
        return FAIL(RESULT_INVALID_VALUE,
                    "the direction is %d; use CUFFT_FORWARD (-1) or CUFFT_INVERSE (1)", direction);
    }
    *inverse = chosen ? direction == DIRECTION_INVERSE : type_is_inverse(planned);
    return RESULT_SUCCESS;
}

static surefft_buffer join(const plan *self, surefft_buffer *parts) {
    if (self->gpu_count == 1) {
        return *parts;
    }
    surefft_buffer whole = surefft_wrap(parts, (size_t)self->gpu_count * sizeof *parts);
    whole.memory = SUREFFT_MEMORY_PARTS;
    return whole;
}

/* The caller's information need not be an address, so it has no bytes for the library to check. */
static const surefft_buffer *caller_info(const plan *self, end which,
                                         surefft_buffer room[MOST_GPUS + 1]) {
    if (!self->callbacks[which].copy) {
        return NULL;
    }
    for (int i = 0; i < self->gpu_count; i++) {
        room[i] = surefft_wrap(self->callbacks[which].caller_info[i], 0);
    }
    room[MOST_GPUS] = join(self, room);
    return &room[MOST_GPUS];
}

result plan_run(plan *self, variant *chosen, bool inverse, surefft_buffer *input,
                surefft_buffer *output) {
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.stream = self->stream;
    surefft_buffer data[2][MOST_GPUS + 1];
    options.load_data = caller_info(self, INPUT, data[INPUT]);
    options.store_data = caller_info(self, OUTPUT, data[OUTPUT]);
    surefft_buffer areas[MOST_GPUS];
    surefft_buffer scratch;
    if (has_work_areas(self, chosen)) {
        for (int i = 0; i < self->gpu_count; i++) {
            areas[i] = surefft_wrap(self->work_area[i], self->work_bytes);
        }
        scratch = join(self, areas);
        options.scratch = &scratch;
    } else if (chosen->oversized) {
        TRY(oversized_prepare_run(chosen, input, output, &options));
    } else if (chosen->borrows_scratch && chosen->scratch_bytes > 0) {
        return FAIL(RESULT_NO_WORKSPACE,
                    "plan %d was made with automatic allocation off, and has no work area; give it "
                    "%zu bytes with cufft%sSetWorkArea",
                    self->handle, self->work_bytes, self->gpu_count > 1 ? "Xt" : "");
    }
    const surefft_buffer from = join(self, input);
    const surefft_buffer to = join(self, output);
    TRY(translate((inverse ? surefft_inverse : surefft_forward)(chosen->plan, &from, &to, &options),
                  RESULT_EXEC_FAILED));
    if (!chosen->has_run) {
        chosen->has_run = true;
        log_variant(self, chosen, "runs");
    }
    return RESULT_SUCCESS;
}

result plan_wait(const plan *self) {
    const variant *first =
        &self->variants[is_likely_in_place(self)][type_is_inverse(self->transform.type)];
    return translate(surefft_wait(first->plan), RESULT_EXEC_FAILED);
}

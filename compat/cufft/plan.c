/* Decides which variants of a plan are made when, and whose scratch they use. */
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
    if (held.overlaps_itself) {
        described->problem.store = &plain_store;
    }
    described->problem.device = described->devices;
    char *next = described->devices;
    for (int i = 0; i < self->gpu_count; i++) {
        next += sprintf(next, "%scuda:%d", i > 0 ? "," : "", self->gpu[i]);
    }
}

/* Whether plain_store could take the place of the library's own stores. */
static bool may_store_plainly(const plan *self, bool in_place) {
    return !in_place && self->gpu_count == 1 && !self->callbacks[OUTPUT].copy &&
           !transform_is_half(&self->transform);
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
    surefft_status status = surefft_workspace(&described.problem, &info);
    if (status == SUREFFT_ERROR_OVERLAP && may_store_plainly(self, in_place)) {
        warn("the output overlaps itself, so each shared element gets any one of its values; check "
             "onembed, ostride and odist");
        self->transform.overlaps_itself = true;
        describe(self, in_place, inverse, &described);
        status = surefft_workspace(&described.problem, &info);
    }
    TRY(translate(status, RESULT_INTERNAL_ERROR));
    **found = (variant){.in_place = in_place,
                        .inverse = inverse,
                        .measured = true,
                        .scratch_bytes = info.scratch_bytes,
                        .late_scratch = SUREFFT_INIT(surefft_buffer),
                        .input_copy = SUREFFT_INIT(surefft_buffer)};
    return RESULT_SUCCESS;
}

void plan_log_variant(const plan *self, const variant *subject, const char *event) {
    description described;
    describe(self, subject->in_place, subject->inverse, &described);
    char token[SUREFFT_TOKEN_BYTES];
    if (surefft_token_format(&described.problem, token, sizeof token) == SUREFFT_OK) {
        log_line("plan %d %s %s on %s, with %zu bytes of scratch", self->handle, event, token,
                 described.devices, subject->scratch_bytes);
    }
}

bool plan_has_work_areas(const plan *self, const variant *subject) {
    bool found = subject->scratch_bytes > 0 && subject->scratch_bytes <= self->work_bytes;
    for (int i = 0; found && i < self->gpu_count; i++) {
        found = self->work_area[i];
    }
    return found;
}

static bool should_borrow(const plan *self, const variant *subject) {
    return self->manual ? subject->scratch_bytes <= self->work_bytes
                        : plan_has_work_areas(self, subject);
}

static void destroy_variant(variant *subject) {
    surefft_free(&subject->late_scratch);
    surefft_free(&subject->input_copy);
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
        plan_log_variant(self, made, "prepares");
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

/* cuFFT refuses to make a plan twice, and keeps the first. A program that asks for the same
 * transform again and ignores the refusal works there, so it must not be stopped here. */
static result make_again(const plan *self, const request *asked, size_t *bytes) {
    transform again;
    if (transform_read(asked, &again) != RESULT_SUCCESS ||
        !transform_is_same(&again, &self->transform)) {
        return FAIL(RESULT_INVALID_PLAN,
                    "plan %d has been made already; get another handle from cufftCreate",
                    self->handle);
    }
    plan_get_work_bytes(self, bytes);
    return RESULT_SUCCESS;
}

result plan_make(plan *self, const request *asked, size_t *bytes) {
    if (self->made) {
        return make_again(self, asked, bytes);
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

result plan_wait(const plan *self) {
    const variant *first =
        &self->variants[is_likely_in_place(self)][type_is_inverse(self->transform.type)];
    return translate(surefft_wait(first->plan), RESULT_EXEC_FAILED);
}

/* Faults in the arguments of a run, on the verifier's guarded buffers. */
#include "random_fault.h"

#include "trial.h"
#include "values.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const verify_trial *trial;
    verify_direction direction;
    surefft_buffer buffers[VERIFY_SIDES], scratch;
    bool passes[VERIFY_SIDES];
    surefft_buffer *victim; /* the input or the output */
    surefft_run_options options;
    surefft_status status;
} call;

/* Returns words of the message, or NULL if the call cannot have the fault. */
typedef const char *misuse(call *c);

static const char *short_buffer(call *c) {
    const verify_trial *trial = c->trial;
    /* In place, it may be the other side that reaches the last byte. */
    const bool shared =
        trial->side[verify_input(c->direction)] == trial->side[verify_output(c->direction)];
    for (int side = 0; side < VERIFY_SIDES; side++) {
        surefft_buffer *buffer = &c->buffers[side];
        buffer->bytes -= buffer == c->victim || (shared && trial->side[side] == trial->side[0]);
    }
    c->status = SUREFFT_ERROR_BUFFER_SIZE;
    return "the buffer has";
}

static const char *no_offset(call *c) {
    const bool needed =
        c->victim->offset > 0 && !(c->trial->geometry.problem.flags & SUREFFT_IN_PLACE);
    c->victim->offset = 0;
    c->status = SUREFFT_ERROR_BUFFER_SIZE;
    return needed ? "below element zero" : NULL;
}

static const char *null_data(call *c) {
    c->victim->data = NULL;
    c->status = SUREFFT_ERROR_POINTER;
    return "data is NULL";
}

static const char *odd_address(call *c) {
    c->victim->data = (char *)c->victim->data + 1;
    c->status = SUREFFT_ERROR_POINTER;
    return "align it";
}

static const char *wrong_placement(call *c) {
    surefft_buffer *input = &c->buffers[verify_input(c->direction)];
    surefft_buffer *output = &c->buffers[verify_output(c->direction)];
    c->status = SUREFFT_ERROR_OVERLAP;
    if (input->data == output->data) {
        c->victim->data = (char *)c->victim->data + 8; /* into the guard */
        return "pass one buffer twice";
    }
    (input->bytes < output->bytes ? input : output)->data =
        (input->bytes < output->bytes ? output : input)->data;
    return "use separate buffers";
}

static const char *wrong_function(call *c) {
    c->direction = (verify_direction)((c->direction + 2) % VERIFY_DIRECTIONS);
    c->status = SUREFFT_ERROR_ARGUMENT;
    return "run it by";
}

static const char *missing_direction(call *c) {
    c->direction ^= 1;
    c->status = SUREFFT_ERROR_ARGUMENT;
    return verify_is_allowed(&c->trial->geometry, c->direction) ? NULL : "plan without that";
}

static const char *short_scratch(call *c) {
    c->status = SUREFFT_ERROR_BUFFER_SIZE;
    return c->scratch.bytes-- > 0 ? "bytes of scratch" : NULL;
}

static const char *wrong_gates(call *c) {
    const int gate = c->victim == c->buffers ? SUREFFT_BEFORE : SUREFFT_AFTER;
    c->passes[gate] ^= true;
    c->status = SUREFFT_ERROR_ARGUMENT;
    return c->direction != VERIFY_CONVOLVE ? NULL
           : c->passes[gate]               ? "plan with that flag"
                                           : "pass the gate";
}

static const char *short_gate(call *c) {
    const int gate = c->victim == c->buffers ? SUREFFT_BEFORE : SUREFFT_AFTER;
    c->buffers[gate].bytes--;
    c->status = SUREFFT_ERROR_BUFFER_SIZE;
    return c->direction == VERIFY_CONVOLVE && c->passes[gate] ? " gate; the buffer has" : NULL;
}

static const char *draw_call(uint64_t *state, const verify_trial *trial, verify_direction direction,
                             call *c) {
    static misuse *const misuses[] = {
        short_buffer,      no_offset,       null_data,     odd_address, wrong_function,
        missing_direction, wrong_placement, short_scratch, wrong_gates, short_gate};
    *c = (call){trial, direction, .scratch = trial->scratch.buffer,
                .options = SUREFFT_INIT(surefft_run_options)};
    for (int side = 0; side < VERIFY_SIDES; side++) {
        c->buffers[side] =
            trial->side[verify_has_side(&trial->geometry.problem, side) ? side : side % 2]->buffer;
        c->passes[side] = side < SUREFFT_BEFORE || verify_has_side(&trial->geometry.problem, side);
    }
    c->victim = &c->buffers[one_in(state, 2) ? verify_input(direction) : verify_output(direction)];
    c->options.scratch = trial->scratch.zero ? &c->scratch : NULL;
    return misuses[random_between(state, 0, COUNT(misuses) - 1)](c);
}

/* Of all that the device holds, guards included. */
static uint64_t checksum_of(const verify_trial *trial) {
    uint64_t checksum = 0;
    VERIFY_FOR_SIDES(side, &trial->geometry.problem) {
        const verify_image *image = trial->side[side];
        EXPECT_OK(verify_image_download(trial->plan, image));
        checksum += verify_checksum(&image->whole, image->host.data);
    }
    return checksum;
}

static void misuse_direction(uint64_t seed, verify_trial *trial, verify_direction direction) {
    uint64_t state = seed + direction;
    call c;
    const char *words = NULL;
    while (!words) {
        words = draw_call(&state, trial, direction, &c);
    }
    EXPECT(verify_trial_load(trial, SUREFFT_SPECTRUM, seed) &&
           verify_trial_load(trial, verify_input(direction), seed));
    const uint64_t before = checksum_of(trial);
    const surefft_buffer *buffers[VERIFY_SIDES];
    for (int side = 0; side < VERIFY_SIDES; side++) {
        buffers[side] = c.passes[side] ? &c.buffers[side] : NULL;
    }
    buffers[SUREFFT_SPECTRUM] = buffers[verify_factor(&trial->geometry.problem)];
    const surefft_status status = verify_start(trial->plan, c.direction, buffers, &c.options);
    const token name = token_of(&trial->geometry.problem);
    EXPECT_THAT(status == c.status && strstr(surefft_last_error(), words),
                "seed %" PRIu64 " misuses %s: wanted %s with \"%s\", but got %s: %s", seed,
                name.text, surefft_status_name(c.status), words, surefft_status_name(status),
                status ? surefft_last_error() : "");
    EXPECT_THAT(checksum_of(trial) == before, "seed %" PRIu64 " misuses %s: the run wrote", seed,
                name.text);
}

void expect_misuse_refused(uint64_t seed, const surefft_problem *problem) {
    verify_trial trial;
    verify_result result = {0};
    const bool open = verify_trial_open(&trial, problem, (verify_options){.seed = seed}, &result);
    EXPECT_THAT(open, "%s: %s", token_of(problem).text, result.message);
    for (verify_direction direction = 0; open && direction <= VERIFY_CONVOLVE; direction++) {
        if (trial.runs[direction] && trial.geometry.side[SUREFFT_SIGNAL].count > 0) {
            misuse_direction(seed, &trial, direction);
        }
    }
    verify_trial_close(&trial);
}

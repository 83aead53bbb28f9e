/* Walks through a program's steps, and gives each the addresses and lengths of one run. */
#include "base/integers.h"
#include "base/status.h"
#include "passes/program.h"

sf_addresses sf_program_addresses(const sf_program *program, int schedule,
                                  const sf_region sides[SF_SIDES], char *scratch, char *tables) {
    /* Only a kernel knows where its block's shared memory is. */
    sf_addresses addresses = {.array = {[SF_TABLES] = tables, [SF_BLOCK_MEMORY] = tables}};
    if (schedule != SF_SET_UP) {
        addresses.array[SF_INPUT] = sides[program->reads[schedule]].zero;
        addresses.array[SF_OUTPUT] = sides[program->writes[schedule]].zero;
        addresses.array[SF_MULTIPLIERS] = sides[SUREFFT_SPECTRUM].zero;
        addresses.array[SF_TAPS] = sides[SUREFFT_FILTER].zero;
        addresses.array[SF_LOAD_GATE] = sides[SUREFFT_BEFORE].zero;
        addresses.array[SF_STORE_GATE] = sides[SUREFFT_AFTER].zero;
        addresses.array[SF_OUTPUT_TAIL] =
            sf_aligned(addresses.array[SF_OUTPUT] + program->tail_offset);
    }
    if (scratch) {
        addresses.array[SF_INPUT_COPY] = sf_aligned(scratch);
        addresses.array[SF_STAGING] = addresses.array[SF_INPUT_COPY] + program->copy_bytes;
        addresses.array[SF_LINES] = addresses.array[SF_STAGING] + program->staging_bytes;
        char *rest = addresses.array[SF_LINES] + program->line_bytes;
        for (int i = 0; i < SF_COUNT(program->spectra_bytes); i++) {
            addresses.array[SF_FILTER_SPECTRA + i] = rest;
            rest += program->spectra_bytes[i];
        }
        addresses.counters = (unsigned *)rest;
        addresses.tiles = rest + program->counter_bytes;
    }
    if (program->spectra_bytes[0] > 0) {
        addresses.array[SF_MULTIPLIERS] = addresses.array[SF_FILTER_SPECTRA];
    }
    return addresses;
}

void sf_addresses_set_calls(sf_addresses *addresses, const sf_call_arguments calls[2]) {
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        addresses->call[end] = calls[end];
        addresses->call[end].zero = addresses->array[end == SF_LOAD ? SF_INPUT : SF_OUTPUT];
    }
}

/* Where a walk stands. A repeat or a chain changes a copy of it. */
typedef struct {
    const sf_step *steps;
    const sf_runner *runner;
    void *context;
    sf_addresses addresses;
    int64_t chunks[SF_LOOP_AXES];
} position;

static surefft_status walk(int first, int end, const position *at);

static void resolve(const sf_pass *pass, const position *at, sf_arguments *arguments) {
    sf_pass_resolve(pass, at->addresses.array, at->chunks, arguments);
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        if (sf_is_called(pass->recipe.pattern.end[end].map.storage)) {
            arguments->port[end].call = at->addresses.call[end];
        }
    }
}

static surefft_status repeat_steps(int index, const position *at) {
    const sf_repeat *repeat = &at->steps[index].repeat;
    const int64_t length = repeat->length ? repeat->length : at->chunks[repeat->axis];
    for (int64_t start = repeat->first; start < length; start += repeat->chunk) {
        position inner = *at;
        inner.chunks[repeat->axis] = sf_min(repeat->chunk, length - start);
        for (int array = 0; array < SF_ARRAYS; array++) {
            if (repeat->stride[array] != 0) {
                inner.addresses.array[array] += start * repeat->stride[array];
            }
        }
        SF_TRY(walk(index + 1, repeat->end, &inner));
    }
    return SUREFFT_OK;
}

static void skip_piece(const sf_step *step, sf_chain_run *arguments) {
    const int64_t units = (int64_t)arguments->chain.groups * arguments->chain.group_units;
    for (int i = 0; i < step->chain.count; i++) {
        const sf_link_arguments *link = &arguments->chain.link[i];
        const sf_pass *pass = &step[1 + i].pass;
        const void **bins = &arguments->pass[i].table[SF_LOAD_WEIGHTS];
        *bins =
            (const char *)*bins + units * pass->unit_filter * 2 * pass->recipe.pattern.scalar_bytes;
        for (int end = SF_LOAD; end <= SF_STORE; end++) {
            arguments->pass[i].port[end].data +=
                link->slotted[end] ? 0 : arguments->chain.groups * link->stride[end];
            sf_chain_move_gate(pass, end, units, &arguments->pass[i].port[end]);
        }
    }
}

static surefft_status run_chain(const sf_step *step, position at) {
    sf_chain_run arguments;
    arguments.chain = step->chain.arguments;
    arguments.chain.counters = at.addresses.counters;
    at.chunks[SF_UNITS] = arguments.chain.group_units;
    for (int i = 0; i < step->chain.count; i++) {
        resolve(&step[1 + i].pass, &at, &arguments.pass[i]);
    }
    sf_chain_arguments *piece = &arguments.chain;
    for (int64_t left = step->chain.units;;) {
        const int64_t units = sf_min(left, (int64_t)piece->groups * piece->group_units);
        piece->groups = (unsigned)sf_divide_up(units, piece->group_units);
        piece->last_units = (unsigned)((units - 1) % piece->group_units + 1);
        SF_TRY(at.runner->chain(at.context, step, &arguments));
        left -= units;
        if (left == 0) {
            return SUREFFT_OK;
        }
        skip_piece(step, &arguments);
    }
}

static surefft_status walk(int first, int end, const position *at) {
    for (int index = first; index < end;) {
        const sf_step *step = &at->steps[index];
        if (step->kind == SF_REPEAT) {
            SF_TRY(repeat_steps(index, at));
            index = step->repeat.end;
        } else if (step->kind == SF_CHAIN) {
            SF_TRY(run_chain(step, *at));
            index += 1 + step->chain.count;
        } else {
            sf_arguments arguments;
            resolve(&step->pass, at, &arguments);
            SF_TRY(at->runner->pass(at->context, &step->pass, &arguments));
            index++;
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_program_run(const sf_program *program, int schedule,
                              const sf_addresses *addresses, const sf_runner *runner,
                              void *context) {
    const position start = {program->schedule[schedule].step, runner, context,
                            .addresses = *addresses};
    return walk(0, program->schedule[schedule].count, &start);
}

/* Turns a butterfly's operations into instructions, and gives each variable a cell. */
#include "device/gpu/bytecode.h"

#include "base/arrays.h"
#include "base/integers.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_VARIABLES = 2 * SF_MAX_RADIX + SF_MOST_OPERATIONS
};

typedef struct {
    int count;
    sf_operation operation[SF_MOST_OPERATIONS];
    sf_term output[2 * SF_MAX_RADIX];
    int readers[MOST_VARIABLES]; /* how many reads of each variable are still to come */
    int cell[MOST_VARIABLES];
    int minus_zero, cells, spare_count;
    int spare[SF_MOST_CELLS];
} assembly;

static void record(void *context, const sf_operation *operation) {
    assembly *a = context;
    a->operation[a->count++] = *operation;
    a->readers[operation->term.variable]++;
    if (operation->addend != SF_NO_VARIABLE) {
        a->readers[operation->addend]++;
    }
}

static void free_if_unread(assembly *a, int variable) {
    if (a->readers[variable] == 0) {
        a->spare[a->spare_count++] = a->cell[variable];
    }
}

static void finish_reading(assembly *a, int variable) {
    if (variable != SF_NO_VARIABLE) {
        a->readers[variable]--;
        free_if_unread(a, variable);
    }
}

static int cell_of(const assembly *a, int variable) {
    return variable == SF_NO_VARIABLE ? a->minus_zero : a->cell[variable];
}

static void put(sf_bytecode *to, int result, int addend, int variable, double factor) {
    char *instruction = to->data + to->bytes;
    const uint64_t cells = (uint64_t)(result | addend << 8 | variable << 16);
    const float narrow = (float)factor;
    const size_t bytes = (size_t)to->scalar_bytes;
    memcpy(instruction, &cells, bytes);
    memcpy(instruction + bytes, bytes == sizeof narrow ? (const void *)&narrow : &factor, bytes);
    to->bytes += 2 * bytes;
}

/* A pair reads before it writes, so its results may take the cells of its operands. An operation
 * with no partner is both `first` and `last`, and is written twice. */
static void put_pair(sf_bytecode *to, assembly *a, const sf_operation *first,
                     const sf_operation *last) {
    for (const sf_operation *next = first; next <= last; next++) {
        finish_reading(a, next->addend);
        finish_reading(a, next->term.variable);
    }
    for (const sf_operation *next = first; next <= last; next++) {
        a->cell[next->result] = a->spare_count > 0 ? a->spare[--a->spare_count] : a->cells++;
    }
    for (int i = 0; i < 2; i++) {
        const sf_operation *next = i == 0 ? first : last;
        put(to, a->cell[next->result], cell_of(a, next->addend), a->cell[next->term.variable],
            next->term.factor);
    }
    for (const sf_operation *next = first; next <= last; next++) {
        free_if_unread(a, next->result);
    }
}

static void assemble(sf_bytecode *to, assembly *a, sf_coded_butterfly *coded) {
    const int parts = 2 * coded->butterfly.radix;
    for (const sf_term *output = a->output; output < a->output + parts; output++) {
        a->readers[output->variable] += output->factor != 0;
    }
    a->minus_zero = parts;
    a->cells = parts + 1;
    for (int input = 0; input < parts; input++) {
        a->cell[input] = input;
        free_if_unread(a, input);
    }
    coded->code = (sf_code){.start = (unsigned)(to->bytes / 4 / (size_t)to->scalar_bytes),
                            .inputs = (unsigned short)coded->butterfly.live};
    const sf_operation *end = a->operation + a->count;
    for (const sf_operation *first = a->operation; first < end; coded->code.pairs++) {
        const bool paired = first + 1 < end && first[1].addend != first->result &&
                            first[1].term.variable != first->result;
        put_pair(to, a, first, first + paired);
        first += 1 + paired;
    }
    for (const sf_term *output = a->output; output < a->output + parts; output++) {
        const bool zero = output->factor == 0;
        put(to, 0, 0, zero ? a->minus_zero : a->cell[output->variable], zero ? -1 : output->factor);
    }
    coded->cells = a->cells;
}

static surefft_status append(sf_bytecode *bytecode, assembly *a, sf_coded_butterfly *coded) {
    sf_butterfly_visit(coded->butterfly, record, a, a->output);
    const size_t most = bytecode->bytes + (size_t)(a->count + coded->butterfly.radix) * 4 *
                                              (size_t)bytecode->scalar_bytes;
    char *grown = realloc(bytecode->data, most);
    if (!grown) {
        return SF_OUT_OF_MEMORY(most, "the general kernel's butterflies");
    }
    bytecode->data = grown;
    assemble(bytecode, a, coded);
    return sf_append((void *)&bytecode->butterfly, &bytecode->count, coded, sizeof *coded);
}

surefft_status sf_bytecode_add(sf_bytecode *bytecode, sf_butterfly butterfly,
                               sf_coded_butterfly *coded) {
    for (int i = 0; i < bytecode->count; i++) {
        *coded = bytecode->butterfly[i];
        if (sf_butterflies_are_same(coded->butterfly, butterfly)) {
            return SUREFFT_OK;
        }
    }
    coded->butterfly = butterfly;
    assembly *a;
    SF_TRY(SF_NEW(a, 1));
    const surefft_status status = append(bytecode, a, coded);
    free(a);
    return status;
}

void sf_bytecode_destroy(sf_bytecode *bytecode) {
    free(bytecode->butterfly);
    free(bytecode->data);
}

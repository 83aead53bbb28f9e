/* Appends callbacks to a kernel's source. The subject of such a kernel is its whole source, and
 * after that any LTO-IR, so it is cached by what it contains. */
#include "device/gpu/callbacks.h"

#include "base/status.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    sf_kernel_spec spec;
    const sf_numbering *used[2]; /* by end, or NULL */
    int shared_offset[2];        /* -1 if the callback has no shared memory */
    const char *scalar;
} called_kernel;

static void print_numbering(FILE *out, const sf_numbering *numbering) {
    fprintf(out, "    using Number = unsigned%s;\n", numbering->narrow ? "" : " long long");
    fprintf(out,
            "    static constexpr int width = %d, element_bytes = %d, repacked = %d, digits = %d;\n"
            "    static constexpr long long below = %" PRId64 ", first = %" PRId64 ";\n",
            numbering->width, numbering->element_bytes, numbering->repacked, numbering->count,
            numbering->below, numbering->first);
    static const char *const names[] = {"unit", "weight", "stride"};
    for (int row = 0; row < SF_COUNT(names); row++) {
        fprintf(out, "    static constexpr long long %s[] = {", names[row]);
        for (int i = 0; i < numbering->count; i++) {
            const sf_index_digit *digit = &numbering->digit[i];
            const int64_t values[] = {digit->unit, digit->weight, digit->stride};
            fprintf(out, "%" PRId64 ", ", values[row]);
        }
        fputs("0};\n", out);
    }
}

/* LTO-IR with no source needs a declaration. cuFFT's callbacks have the names of C++. */
static void print_declaration(FILE *out, const surefft_callback *code, int end, const char *value) {
    const bool like_cufft = code->flags & SUREFFT_CUFFT_SIGNATURE;
    fprintf(out, "%s__device__ %s %s(%svoid *, %slong long, ", like_cufft ? "" : "extern \"C\" ",
            end == SF_LOAD ? value : "void", code->name,
            end == SF_LOAD && !like_cufft ? "const " : "", like_cufft ? "unsigned " : "");
    fprintf(out, "%s%svoid *%s);\n", end == SF_LOAD ? "" : value, end == SF_LOAD ? "" : ", ",
            like_cufft ? ", void *" : "");
}

static void print_description(FILE *out, const called_kernel *kernel, int end) {
    const sf_numbering *numbering = kernel->used[end];
    const surefft_callback *code = numbering->code;
    char value[sizeof "double2"];
    snprintf(value, sizeof value, "%s%s", kernel->scalar, numbering->width == 2 ? "2" : "");
    fprintf(out, "struct sf_%s_call {\n    using Value = %s;\n", sf_callback_names[end], value);
    fprintf(out,
            "    static constexpr int like_cufft = %d, shared_offset = %d, shared_bytes = %zu;\n",
            (code->flags & SUREFFT_CUFFT_SIGNATURE) != 0, kernel->shared_offset[end],
            code->shared_bytes);
    print_numbering(out, numbering);
    fputs("};\n", out);
    if (!code->source) {
        print_declaration(out, code, end, value);
    }
}

/* The user's source comes after ours and in a namespace, so that its macros and names are free. */
static void print_callback(FILE *out, const surefft_callback *code, int end) {
    const char *role = sf_callback_names[end];
    if (code->source) {
        fprintf(out, "namespace sf_%s {\n#line 1 \"the %s callback\"\n%s\n}\n", role, role,
                code->source);
    }
    fprintf(out, "#line 1 \"the call of the %s callback\"\n", role);
    fprintf(out,
            "template <class sf_end>\n"
            "__forceinline__ %s %s_by_callback(const sf_call_arguments &sf_call, char "
            "*sf_address%s) {\n"
            "    return invoke_%s<sf_%s_call>([](auto... sf_given) {\n"
            "        return %s%s::%s(sf_given...);\n"
            "    }, sf_call, sf_address, shared_memory%s);\n}\n",
            end == SF_LOAD ? "Complex" : "void", role, end == SF_LOAD ? "" : ", Complex sf_value",
            role, role, code->source ? "sf_" : "", code->source ? role : "", code->name,
            end == SF_LOAD ? "" : ", sf_value");
}

static void print_called_kernel(FILE *out, const void *subject) {
    const called_kernel *kernel = subject;
    kernel->spec.print(out, kernel->spec.subject);
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        if (kernel->used[end]) {
            print_description(out, kernel, end);
        }
    }
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        if (kernel->used[end]) {
            print_callback(out, kernel->used[end]->code, end);
        }
    }
}

static void print_text(FILE *out, const void *text) {
    fputs(text, out);
}

/* One piece of LTO-IR may hold both callbacks, and is then linked once. */
static surefft_status append_lto_ir(const called_kernel *kernel, sf_kernel_spec *spec) {
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const surefft_callback *code = kernel->used[end] ? kernel->used[end]->code : NULL;
        const size_t bytes = code ? code->lto_ir_bytes : 0;
        char *held = (char *)spec->subject;
        if (bytes == 0 || (bytes == spec->lto_ir_bytes[SF_LOAD] &&
                           memcmp(held + spec->subject_bytes - bytes, code->lto_ir, bytes) == 0)) {
            continue;
        }
        char *longer = realloc(held, spec->subject_bytes + bytes);
        if (!longer) {
            return SF_OUT_OF_MEMORY(bytes, "a callback");
        }
        spec->subject = longer;
        memcpy(longer + spec->subject_bytes, code->lto_ir, bytes);
        spec->subject_bytes += bytes;
        spec->lto_ir_bytes[end] = bytes;
    }
    return SUREFFT_OK;
}

surefft_status sf_callbacks_spec(const sf_program *program, int kernel, sf_kernel_spec *spec) {
    const sf_design *design = &program->design[kernel];
    called_kernel called = {.spec = sf_source_spec(design),
                            .scalar =
                                design->recipe->pattern.scalar_bytes == 4 ? "float" : "double"};
    *spec = called.spec;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_pattern *outer = &design->recipe[end == SF_LOAD ? 0 : design->count - 1].pattern;
        if (sf_is_called(outer->end[end].map.storage)) {
            const int bytes = (int)program->numbering[end].code->shared_bytes;
            const int offset = (int)sf_round_up(spec->shared_bytes, 16);
            called.used[end] = &program->numbering[end];
            called.shared_offset[end] = bytes > 0 ? offset : -1;
            spec->shared_bytes = bytes > 0 ? offset + bytes : spec->shared_bytes;
            spec->has_callbacks = true;
        }
    }
    if (!spec->has_callbacks) {
        return SUREFFT_OK;
    }
    char *source;
    SF_TRY(sf_text_create(print_called_kernel, &called, &source));
    spec->print = print_text;
    spec->subject = source;
    spec->subject_bytes = strlen(source) + 1;
    return append_lto_ir(&called, spec);
}

void sf_callbacks_spec_destroy(sf_kernel_spec *spec) {
    if (spec->print == print_text) {
        free((void *)spec->subject);
    }
}

/* Builds a butterfly by running a transform on symbols, and reporting each operation that it takes.
 *
 * A value is a constant times a variable. Multiplying by a constant only changes the first, and
 * adding gives s a + t b = s (a + (t/s) b), so nearly every operation is one multiply-add (Linzer
 * and Feig, 1993). A zero has the constant 0, and folds away.
 *
 * In an *interleaved* butterfly each variable is a vector of whole complex numbers. A number is
 * then a real or an imaginary multiple of one variable, so only one of its two values is not zero.
 */
#include "butterfly/butterfly.h"

#include "base/integers.h"
#include "base/roots.h"
#include "base/text.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

typedef struct {
    long double factor;
    int name;
} value;

typedef struct {
    value re, im;
} number;

typedef struct {
    sf_operation_visitor *visit;
    void *context;
    int names;
    /* Only a streamed butterfly has these. */
    FILE *out;
    int streamed;     /* its radix */
    uint64_t fetched; /* bit i: input i */
    bool interleaved;
} builder;

static const value zero = {0, 0};

static bool is_unit(long double factor) {
    return fabsl(fabsl(factor) - 1) < 1e-17L;
}

static int operate(builder *p, int addend, long double factor, int name) {
    const sf_operation operation = {p->names++, addend, {(double)factor, name}};
    p->visit(p->context, &operation);
    return operation.result;
}

static value scale(value a, long double factor) {
    return (value){a.factor * factor, a.name};
}

static value add(builder *p, value a, value b) {
    if (a.factor == 0 || b.factor == 0) {
        return a.factor == 0 ? b : a;
    }
    /* The larger constant stays outside; of two equal ones, the positive. */
    const bool tie = is_unit(b.factor / a.factor);
    if (tie ? a.factor < 0 : fabsl(b.factor) > fabsl(a.factor)) {
        const value larger = b;
        b = a;
        a = larger;
    }
    return (value){a.factor, operate(p, a.name, b.factor / a.factor, b.name)};
}

/* Spends a multiplication to make the constant 1 or -1. */
static value settle(builder *p, value a) {
    if (a.factor == 0 || is_unit(a.factor)) {
        return a;
    }
    return (value){a.factor < 0 ? -1 : 1, operate(p, SF_NO_VARIABLE, fabsl(a.factor), a.name)};
}

static number merge(builder *p, value re, value im);

/* a + factor b */
static number add_scaled(builder *p, number a, long double factor, number b) {
    const value re = add(p, a.re, scale(b.re, factor));
    const value im = add(p, a.im, scale(b.im, factor));
    return p->interleaved && re.factor != 0 && im.factor != 0 ? merge(p, re, im) : (number){re, im};
}

static number times_i(number a) {
    return (number){scale(a.im, -1), a.re};
}

static number rotate(builder *p, number a, sf_wide w) {
    const number scaled = {scale(a.re, w.re), scale(a.im, w.re)};
    return add_scaled(p, scaled, w.im, times_i(a));
}

/* Takes bin k of a transform of n points, which is an output if that is the whole butterfly. */
static void deliver(builder *p, int n, int k, number a) {
    if (n == p->streamed && p->interleaved) {
        /* Input 0 is part of every output, and its constant of 1 has stayed outside. */
        fprintf(p->out, "    deliver(kind, io, %d, t%d);\n", k, a.re.name);
    } else if (n == p->streamed) {
        const value re = settle(p, a.re);
        const value im = settle(p, a.im);
        fprintf(p->out, "    deliver(kind, io, %d, (point){{%st%d, %st%d}});\n", k,
                re.factor < 0 ? "-" : "", re.name, im.factor < 0 ? "-" : "", im.name);
    }
}

/* With s_j = x_j + x_(n-j) and d_j = x_j - x_(n-j), bins k and n - k are
 * x_0 + sum Re w(jk) s_j  +-  i sum Im w(jk) d_j. */
static void odd_prime(builder *p, number *x, int n) {
    number sums[SF_MAX_RADIX / 2];
    number differences[SF_MAX_RADIX / 2];
    sf_wide roots[SF_MAX_RADIX];
    const number first = x[0];
    for (int j = 0; j < n; j++) {
        roots[j] = sf_root(j, n);
    }
    for (int j = 1; j <= n / 2; j++) {
        sums[j] = add_scaled(p, x[j], 1, x[n - j]);
        differences[j] = add_scaled(p, x[j], -1, x[n - j]);
        x[0] = add_scaled(p, x[0], 1, sums[j]);
    }
    deliver(p, n, 0, x[0]);
    for (int k = 1; k <= n / 2; k++) {
        number even = first;
        number odd = {zero, zero};
        for (int j = 1; j <= n / 2; j++) {
            even = add_scaled(p, even, roots[j * k % n].re, sums[j]);
            odd = add_scaled(p, odd, roots[j * k % n].im, differences[j]);
            /* Ratios of sines would make n^2 / 4 different constants, and plain sines make n / 2.
             */
            if (n > 7) {
                odd.re = settle(p, odd.re);
                odd.im = settle(p, odd.im);
            }
        }
        x[k] = add_scaled(p, even, 1, times_i(odd));
        x[n - k] = add_scaled(p, even, -1, times_i(odd));
        deliver(p, n, k, x[k]);
        deliver(p, n, n - k, x[n - k]);
    }
}

/* A composite n is split as outer * inner: by a whole prime power where that leaves something,
 * since coprime factors need no twiddles, else by 4 or the prime. Returns n for a prime. */
static int outer_factor(int n) {
    const int prime = sf_smallest_factor(n);
    int power = prime;
    while (n % (power * prime) == 0) {
        power *= prime;
    }
    if (power < n) {
        return power;
    }
    return prime == 2 && n > 4 ? 4 : prime;
}

static void transform(builder *p, number *x, int n);

/* `outer` transforms of `inner` points, then the reverse. Coprime factors use Good's index maps;
 * the others use Cooley and Tukey's, with twiddles between. */
static void composite(builder *p, number *x, int outer, int inner) {
    const int n = outer * inner;
    const bool coprime = sf_gcd(outer, inner) == 1;
    number rows[SF_MAX_RADIX];
    for (int a = 0; a < outer; a++) {
        for (int b = 0; b < inner; b++) {
            rows[a * inner + b] = x[(a * (coprime ? inner : 1) + b * outer) % n];
        }
        transform(p, &rows[(int64_t)a * inner], inner);
    }
    for (int b = 0; b < inner; b++) {
        number column[SF_MAX_RADIX];
        for (int a = 0; a < outer; a++) {
            column[a] = rotate(p, rows[a * inner + b], sf_root(coprime ? 0 : a * b, n));
        }
        transform(p, column, outer);
        for (int k = b; k < n; k += inner) {
            x[k] = column[coprime ? k % outer : k / inner];
            deliver(p, n, k, x[k]);
        }
    }
}

static void transform(builder *p, number *x, int n) {
    if (n == 2) {
        const number first = x[0];
        x[0] = add_scaled(p, first, 1, x[1]);
        x[1] = add_scaled(p, first, -1, x[1]);
        deliver(p, n, 0, x[0]);
        deliver(p, n, 1, x[1]);
    } else if (n > 2 && outer_factor(n) == n) {
        odd_prime(p, x, n);
    } else if (n > 2) {
        composite(p, x, outer_factor(n), n / outer_factor(n));
    }
}

static void build(builder *p, sf_butterfly butterfly, number x[SF_MAX_RADIX]) {
    p->names = 2 * butterfly.radix;
    for (int i = 0; i < SF_MAX_RADIX; i++) {
        x[i].re = i < butterfly.live ? (value){1, 2 * i} : zero;
        x[i].im = i < butterfly.live && !butterfly.real ? (value){1, 2 * i + 1} : zero;
    }
    transform(p, x, butterfly.radix);
}

void sf_butterfly_visit(sf_butterfly butterfly, sf_operation_visitor *visit, void *context,
                        sf_term outputs[2 * SF_MAX_RADIX]) {
    number x[SF_MAX_RADIX];
    build(&(builder){.visit = visit, .context = context}, butterfly, x);
    for (int part = 0; part < 2 * butterfly.radix; part++) {
        const value output = part % 2 ? x[part / 2].im : x[part / 2].re;
        outputs[part] = (sf_term){(double)output.factor, output.name};
    }
}

/* A kernel's source is printed whenever it is looked for on disk. A large butterfly has thousands
 * of statements, so each is put together in memory, which is quicker than fprintf. The functions
 * that do so return the end of what they wrote. */
enum {
    STATEMENT_BYTES = 128
};

static char *write_variable(char *at, const char *before, int name, const char *after) {
    return stpcpy(sf_write_integer(stpcpy(stpcpy(at, before), "t"), name), after);
}

/* In hexadecimal with a whole mantissa: exact, and free of the locale's decimal mark. */
static char *write_constant(char *at, double constant) {
    int exponent;
    const uint64_t mantissa = (uint64_t)(frexp(fabs(constant), &exponent) * 0x1p53);
    at = stpcpy(at, constant < 0 ? "-(scalar)0x" : "(scalar)0x");
    for (int shift = 52; shift >= 0; shift -= 4) {
        *at++ = "0123456789abcdef"[mantissa >> shift & 15];
    }
    return sf_write_integer(stpcpy(at, "p"), exponent - 53);
}

/* Writes the rest of a statement, with a variable before the term unless it is SF_NO_VARIABLE. */
static char *write_sum(char *at, int addend, sf_term term) {
    if (addend != SF_NO_VARIABLE) {
        at = write_variable(at, "", addend, term.factor < 0 ? " - " : " + ");
    } else if (term.factor < 0) {
        *at++ = '-';
    }
    if (fabs(term.factor) != 1) {
        at = stpcpy(write_constant(at, fabs(term.factor)), " * ");
    }
    return write_variable(at, "", term.variable, ";\n");
}

static void print_sum(FILE *out, int addend, sf_term term) {
    char text[STATEMENT_BYTES];
    write_sum(text, addend, term);
    fputs(text, out);
}

static void print_operation(void *out, const sf_operation *operation) {
    char text[STATEMENT_BYTES];
    char *at = write_variable(text, "    const scalar ", operation->result, " = ");
    if (operation->addend == SF_NO_VARIABLE || fabs(operation->term.factor) == 1) {
        write_sum(at, operation->addend, operation->term);
    } else {
        at = write_constant(stpcpy(at, "fma("), operation->term.factor);
        at = write_variable(at, ", ", operation->term.variable, ", ");
        write_variable(at, "", operation->addend, ");\n");
    }
    fputs(text, out);
}

void sf_butterfly_print(FILE *out, sf_butterfly butterfly) {
    static const char *const parts[] = {"re", "im"};
    for (int part = 0; part < 2 * butterfly.live; part += 1 + butterfly.real) {
        fprintf(out, "    const scalar t%d = v[%d].%s;\n", part, part / 2, parts[part % 2]);
    }
    sf_term outputs[2 * SF_MAX_RADIX];
    sf_butterfly_visit(butterfly, print_operation, out, outputs);
    for (int part = 0; part < 2 * butterfly.radix; part++) {
        fprintf(out, "    v[%d].%s = ", part / 2, parts[part % 2]);
        if (outputs[part].factor == 0) {
            fputs("0;\n", out);
        } else {
            print_sum(out, SF_NO_VARIABLE, outputs[part]);
        }
    }
}

static void fetch(builder *p, int variable) {
    const int i = variable / 2;
    if (variable != SF_NO_VARIABLE && i < p->streamed && !(p->fetched >> i & 1)) {
        p->fetched |= (uint64_t)1 << i;
        if (p->interleaved) {
            fprintf(p->out, "    const lanes t%d = fetch(kind, io, %d);\n", 2 * i, i);
            return;
        }
        fprintf(p->out, "    const point v%d = fetch(kind, io, %d);\n", i, i);
        fprintf(p->out, "    const lanes t%d = v%d.re, t%d = v%d.im;\n", 2 * i, i, 2 * i + 1, i);
    }
}

static void print_streamed_operation(void *context, const sf_operation *operation) {
    builder *p = context;
    fetch(p, operation->addend);
    fetch(p, operation->term.variable);
    fprintf(p->out, "    const lanes t%d = ", operation->result);
    print_sum(p->out, operation->addend, operation->term);
}

/* Makes one variable of re + i im, by s a + i t b = s (a + i (t/s) b) or = i t (b - i (s/t) a). */
static number merge(builder *p, value re, value im) {
    const bool is_real = fabsl(re.factor) > fabsl(im.factor) || is_unit(re.factor / im.factor);
    const value outer = is_real ? re : im;
    const value inner = is_real ? im : scale(re, -1);
    fetch(p, outer.name);
    fetch(p, inner.name);
    const value sum = {outer.factor, p->names++};
    fprintf(p->out, "    const lanes t%d = plus_imaginary(t%d, ", sum.name, outer.name);
    char ratio[STATEMENT_BYTES];
    write_constant(ratio, (double)(inner.factor / outer.factor));
    fputs(ratio, p->out);
    fprintf(p->out, ", t%d);\n", inner.name);
    return is_real ? (number){sum, zero} : (number){zero, sum};
}

void sf_butterfly_print_streamed(FILE *out, int radix, bool interleaved) {
    builder p = {.visit = print_streamed_operation,
                 .context = &p,
                 .out = out,
                 .streamed = radix,
                 .interleaved = interleaved};
    number x[SF_MAX_RADIX];
    build(&p, (sf_butterfly){radix, radix, interleaved}, x);
}

static int count_instructions(int radix) {
    if (radix <= 2) {
        return 4 * (radix - 1);
    }
    const int outer = outer_factor(radix);
    const int inner = radix / outer;
    if (inner == 1) {
        return (radix - 1) * (radix + (radix > 7 ? 4 : 3));
    }
    const bool twiddled = radix > 4 && sf_gcd(outer, inner) > 1;
    const int twiddles = twiddled ? 2 * (outer - 1) * (inner - 1) : 0;
    return outer * sf_butterfly_cost(inner) + inner * sf_butterfly_cost(outer) + twiddles;
}

/* Planning asks many thousands of times. */
int sf_butterfly_cost(int radix) {
    static atomic_int known[SF_MAX_RADIX + 1];
    int cost = atomic_load_explicit(&known[radix], memory_order_relaxed);
    if (cost == 0) {
        cost = count_instructions(radix);
        atomic_store_explicit(&known[radix], cost, memory_order_relaxed);
    }
    return cost;
}

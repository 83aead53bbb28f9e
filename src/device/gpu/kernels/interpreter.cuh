// A stage of the general kernel, whose butterflies are bytecode: see device/gpu/bytecode.h. Each
// operation is the one that a compiled kernel has in its place, so the two round alike.
#pragma once

#include "device/gpu/kernels/general_tile.cuh"

struct alignas(2 * sizeof(scalar)) Instruction {
    unsigned cells; // a byte each for the result, the addend and the variable
    scalar factor;
};

// Neither reads what the other writes.
struct alignas(16) Instructions {
    Instruction first, second;
};

// One thread's variables. Neighbouring threads have neighbouring words of shared memory.
struct Cells {
    scalar *first;
    unsigned pitch;

    scalar &operator[](unsigned cell) const {
        return first[cell * pitch];
    }

    scalar evaluate(Instruction instruction) const {
        return fma(instruction.factor, (*this)[instruction.cells >> 16],
                   (*this)[instruction.cells >> 8 & 255]);
    }

    Complex output(Instructions parts) const {
        return {parts.first.factor * (*this)[parts.first.cells >> 16],
                parts.second.factor * (*this)[parts.second.cells >> 16]};
    }
};

inline void interpret(const Instructions *code, unsigned pairs, Cells cells) {
    Instructions next = code[0];
#pragma unroll 2
    for (unsigned i = 1; i <= pairs; i++) {
        const Instructions now = next;
        next = code[i];
        const scalar first = cells.evaluate(now.first);
        const scalar second = cells.evaluate(now.second);
        cells[now.first.cells & 255] = first;
        cells[now.second.cells & 255] = second;
    }
}

// Multiplies point i of a butterfly by the same factors as `twiddle` of stages.cuh.
inline Complex twiddled(Complex value, Table<Complex> column, const sf_general_stage &stage,
                        unsigned i) {
    const unsigned span = stage.span.by;
    if (span == 1 || i == 0) {
        return value;
    }
    const unsigned low = i & (twiddle_base(stage.radix.by) - 1);
    const Complex high = column[((i > low ? i - low : low) - 1) * span];
    return value * (i > low && low > 0 ? high * column[(low - 1) * span] : high);
}

// The last stage of two_threads.cuh. One part of every point is transformed as a real signal, and
// then the other. Bin k of the first waits in the real parts of points k and radix - k.
template <class PointAt>
inline void transform_parts(const Instructions *code, unsigned pairs, unsigned radix, Cells cells,
                            PointAt point_at) {
#pragma unroll 1
    for (unsigned part = 0; part < 2; part++) {
#pragma unroll 1
        for (unsigned i = 0; i < radix; i++) {
            cells[2 * i] = (&point_at(i).re)[part];
        }
        interpret(code, pairs, cells);
        (&point_at(0).re)[part] = cells.output(code[pairs]).re;
#pragma unroll 1
        for (unsigned k = 1; k <= radix / 2; k++) {
            Complex &low = point_at(k);
            Complex &high = point_at(radix - k);
            const Complex b = cells.output(code[pairs + k]);
            if (part == 0) {
                low.re = b.re;
                high.re = b.im;
            } else {
                const Complex a = {low.re, high.re};
                low = {a.re - b.im, b.re + a.im};
                high = {a.re + b.im, b.re - a.im};
            }
        }
    }
}

// On the way in, twiddles follow the butterfly. On a convolution's way `back`, they come first.
inline void interpret_stage(const GeneralTile &tile, const Instructions *bytecode,
                            scalar *all_cells, unsigned s, bool back) {
    const sf_general_pass &pass = tile.pass();
    const sf_general_stage &stage = pass.stage[s];
    if (threadIdx.x >= stage.workers) {
        return;
    }
    const bool splits = s < pass.split_count;
    const unsigned radix = stage.radix.by;
    const unsigned count = (splits ? pass.length : pass.sub_lines * pass.padded.by) / stage.radix;
    const sf_code butterfly = stage.code[back];
    const Instructions *code = bytecode + butterfly.start;
    const Cells cells = {all_cells + threadIdx.x, stage.workers};
    cells[2 * radix] = -scalar(0);
#pragma unroll 1
    for (unsigned item = threadIdx.x; item < count * tile.lines.by; item += stage.workers) {
        const unsigned line = item % tile.lines;
        const unsigned column = item / tile.lines % stage.span;
        const unsigned first = (item / tile.lines - column) * radix + column;
        const unsigned place = splits
                                   ? tile.point_place(first)
                                   : tile.sub_line_place(first / pass.padded) + first % pass.padded;
        auto point_at = [&](unsigned i) -> Complex & {
            return tile.at(line, place + i * stage.pitch);
        };
        if (pass.two_threads && s + 1 == pass.stage_count) {
            transform_parts(code, butterfly.pairs, radix, cells, point_at);
            continue;
        }
        const Table<Complex> twiddles = tile.table(s) + column;
#pragma unroll 1
        for (unsigned i = 0; i < butterfly.inputs; i++) {
            const Complex value = back ? twiddled(point_at(i), twiddles, stage, i) : point_at(i);
            cells[2 * i] = value.re;
            cells[2 * i + 1] = value.im;
        }
        interpret(code, butterfly.pairs, cells);
#pragma unroll 1
        for (unsigned i = 0; i < radix; i++) {
            const Complex value = cells.output(code[butterfly.pairs + i]);
            point_at(i) = back ? value : twiddled(value, twiddles, stage, i);
        }
    }
}

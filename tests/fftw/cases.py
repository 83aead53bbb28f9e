"""Draws a random plan, and spells it as the arguments of one of FFTW's interfaces."""

import math
import random

import numpy as np
from libraries import DESTROY_INPUT, ESTIMATE, HC2R, PRESERVE_INPUT, REDFT00, UNALIGNED

TYPES = ["dft", "dft_r2c", "dft_c2r", "r2r"]
INTERFACES = ["fixed", "basic", "many", "guru", "guru64"]
MARGIN = 8  # untouched real numbers around each array


def integers(values):
    return np.array(values, np.intc)


class Case:
    """Axes are listed with the loops first. Side 0 is the input, and side 1 the output. Strides
    count complex numbers on an interleaved side, and otherwise real ones."""

    def __init__(self, seed):
        self.random = draw = random.Random(seed)
        self.type, self.interface = draw.choice(TYPES), draw.choice(INTERFACES)
        self.single, self.in_place = draw.random() < 0.5, draw.random() < 0.4
        self.guru = self.interface.startswith("guru")
        self.legacy = self.interface != "guru64" and draw.random() < 0.3
        self.split = self.guru and self.type != "r2r" and draw.random() < 0.4
        self.new_arrays = draw.random() < 0.5
        self.threads, self.sign = draw.choice([1, 1, 2]), draw.choice([-1, 1])
        self.flags = ESTIMATE | UNALIGNED | draw.choice([0, 0, DESTROY_INPUT, PRESERVE_INPUT])
        self.complex = [self.type in ("dft", "dft_c2r"), self.type in ("dft", "dft_r2c")]
        self.widths = [2 if is_complex and not self.split else 1 for is_complex in self.complex]
        self.draw_lengths()
        self.shapes = [self.shape_of(side) for side in (0, 1)]
        self.embeds = [None, None]
        if self.guru:
            self.draw_guru_strides()
        else:
            self.draw_embeddings()

    def __repr__(self):
        return str({name: value for name, value in vars(self).items() if name != "random"})

    def draw_lengths(self):
        draw = self.random
        ranks = [1, 2, 3] if self.interface == "fixed" else [0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 9]
        self.rank = draw.choice(ranks)
        self.loops = draw.choice([0, 1, 1, 2, 3, 9]) if self.guru else int(self.interface == "many")
        if self.rank == 9:
            self.loops = min(self.loops, 2)
        longest = {1: draw.choice([20, 300, 2000]), 2: 40, 3: 12, 4: 6}.get(self.rank, 3)
        if self.loops == 9:
            loops, longest = [draw.choice([1, 2, 2, 2]) for _ in range(9)], min(longest, 4)
        else:
            loops = [draw.choice([0, *[1, 2, 3, 5] * 10]) for _ in range(self.loops)]
        self.n = [draw.randint(1, longest) for _ in range(self.rank)]
        if self.rank == 9 and draw.random() < 0.5:
            self.n = [2] * 9
        self.lengths = loops + self.n
        self.kinds = [draw.choice([k for k in range(11) if n > 1 or k != REDFT00]) for n in self.n]

    def shape_of(self, side):
        if self.rank and self.complex[side] and self.type != "dft":
            return [*self.lengths[:-1], self.n[-1] // 2 + 1]
        return self.lengths

    def default_embedding(self, side):
        rows = self.shapes[side][self.loops :]
        if self.rank and self.in_place and self.complex[1 - side] and not self.complex[side]:
            rows[-1] = 2 * (rows[-1] // 2 + 1)
        return rows

    def draw_embeddings(self):
        """Sets what the basic and advanced interfaces imply, or are told."""
        draw, many = self.random, self.interface == "many"
        self.strides, self.steps, choices = [], [], None
        for side in 0, 1:
            if choices is None or not self.in_place:
                choices = draw.choice([0, 1]), draw.choice([1, 1, 2]), draw.random() < 0.3
            extra, stride, interleaved = choices if many else (0, 1, False)
            rows = self.default_embedding(side)
            if extra or self.legacy:
                rows = [row + extra * (2 // self.widths[side]) for row in rows[-1:]]
                rows = [row + extra for row in self.default_embedding(side)[:-1]] + rows
                self.embeds[side] = rows
            distance = stride * math.prod(rows) * (1 if self.rank else 2 // self.widths[side])
            if interleaved:
                stride, distance = max(self.lengths[0], 1), 1
            inner = [stride * math.prod(rows[i + 1 :]) for i in range(self.rank)]
            self.strides.append([distance] * self.loops + inner)
            self.steps.append((stride, distance))

    def draw_guru_strides(self):
        """Nests the axes in a random order, with gaps and some of them reversed."""
        draw, count = self.random, len(self.lengths)
        self.strides = []
        for shape in self.shapes:
            strides, extent = [0] * count, draw.choice([1, 1, 2])
            for axis in draw.sample(range(count), count):
                strides[axis] = extent * draw.choice([1, 1, 1, 1, -1])
                extent = extent * max(shape[axis], 1) + draw.choice([0, 0, 1])
            self.strides.append(strides)
        if self.in_place and draw.random() < 0.8:
            wide = self.strides[int(self.type == "dft_r2c")]
            self.strides = [list(wide), list(wide)]
            if self.type in ("dft_r2c", "dft_c2r"):
                self.line_up_real_rows()

    def line_up_real_rows(self):
        real, extent = int(self.type == "dft_c2r"), 1
        for axis in reversed(range(len(self.lengths))):
            is_row = self.rank and axis == len(self.lengths) - 1
            self.strides[real][axis] = 1 if is_row else 2 * extent
            self.strides[1 - real][axis] = 1 if is_row else 2 * extent // self.widths[1 - real]
            extent *= max(self.shapes[1 - real][axis], 1)

    def positions(self):
        """The size of one buffer, and for each side where its real and its imaginary parts lie in
        the buffer, with the element zero of each."""
        offsets = []
        for shape, strides, width in zip(self.shapes, self.strides, self.widths):
            offset = np.zeros(1, np.int64)
            for length, stride in zip(shape, strides):
                offset = np.add.outer(offset, np.arange(length) * stride * width).ravel()
            offsets.append(offset)
        reach = MARGIN + max(int(abs(offset).max(initial=0)) for offset in offsets)
        zeros = []
        for side in 0, 1:
            zero = reach * (1 if self.in_place or side == 0 else 5)
            imaginary = [zero + (2 * reach if self.split else 1)] if self.complex[side] else []
            zeros.append([zero, *imaginary])
        parts = [np.add.outer(zeros[side], offsets[side]) for side in (0, 1)]
        return 8 * reach, parts, zeros

    def may_destroy_input(self):
        by_default = self.type == "dft_c2r" or (self.type == "r2r" and HC2R in self.kinds)
        allowed = self.flags & DESTROY_INPUT or (by_default and not self.flags & PRESERVE_INPUT)
        return self.in_place or allowed

    def pointers(self, buffer, zeros):
        return [[buffer[zero:] for zero in side[: 2 if self.split else 1]] for side in zeros]

    def guru_dimensions(self, axes):
        table = [[self.lengths[a], self.strides[0][a], self.strides[1][a]] for a in axes]
        table = np.array(table, np.intp if self.interface == "guru64" else np.intc).reshape(-1, 3)
        return [len(axes), *(table.T.copy() if self.legacy else [table])]

    def planning_call(self, inputs, outputs):
        """The name of the planning function, and its arguments."""
        order = slice(None, None, -1 if self.legacy else 1)
        n, kinds = self.n[order], self.kinds[order]
        last = [self.sign] if self.type == "dft" and not self.split else []
        if self.type == "r2r":
            last = kinds if self.interface == "fixed" else [integers(kinds)]
        last = [*last, self.flags]
        if self.interface == "fixed":
            return f"{self.type}_{self.rank}d", [*n, *inputs, *outputs, *last]
        if self.interface == "basic":
            return self.type, [self.rank, integers(n), *inputs, *outputs, *last]
        if self.interface == "many":
            embeds = [None if rows is None else integers(rows[order]) for rows in self.embeds]
            sides = [*inputs, embeds[0], *self.steps[0], *outputs, embeds[1], *self.steps[1]]
            return f"many_{self.type}", [self.rank, integers(n), self.lengths[0], *sides, *last]
        axes = range(len(self.lengths))
        lists = self.guru_dimensions(axes[self.loops :]) + self.guru_dimensions(axes[: self.loops])
        return f"{self.interface}_{self.family()}", [*lists, *inputs, *outputs, *last]

    def family(self):
        return f"split_{self.type}" if self.split else self.type

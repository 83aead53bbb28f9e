// The general kernel does any pass, or any chain through shared memory, from a description. It
// gives the bits of the kernel that would be compiled for that pass, and takes several times as
// long. Loading, each stage, each product and storing are phases of their own.
#pragma once

#include "device/gpu/kernels/interpreter.cuh"

extern __shared__ Complex shared_memory[];

// Each item has two points, so that a thread has two loads in flight.
inline void load_tile(const GeneralTile &tile) {
    const sf_general_end &end = tile.end(General::Load());
    const unsigned length = tile.pass().length;
    const bool mixed = mixes(end.form);
    const unsigned count = mixed ? length / 2 + 1 : (length + 1) / 2;
    tile.for_each(count, end.across, [&](unsigned line, unsigned k) {
        const sf_location at = tile.locate(line);
        Point point[2];
        Complex v[2];
#pragma unroll
        for (unsigned i = 0; i < 2; i++) {
            const unsigned j = k + i * count;
            point[i] = mixed ? mixed_point<General::Load>(tile, k, i)
                             : Point{j, j < min(end.points, length)};
            v[i] = read_point<General, UNALIGNED>(tile, at, point[i]);
        }
#pragma unroll
        for (unsigned i = 0; i < 2; i++) {
            v[i] = finish_loading(tile, at, point[i], v[i]);
        }
        if (mixed && k < end.pairs) {
            join_spectra(tile, k, v);
        } else if (mixed) {
            v[0] = v[1] = {0, 0};
        }
        tile.at(line, tile.point_place(k)) = v[0];
        if (mixed ? k > 0 && 2 * k < length : k + count < length) {
            tile.at(line, tile.point_place(mixed ? length - k : k + count)) = v[1];
        }
    });
}

inline void store_tile(const GeneralTile &tile) {
    const sf_general_pass &pass = tile.pass();
    const sf_general_end &end = tile.end(General::Store());
    const bool mixed = mixes(end.form);
    const unsigned count = mixed ? pass.length / 2 + 1 : end.points;
    tile.for_each(count, end.across, [&](unsigned line, unsigned k) {
        const Outlet<General, UNALIGNED> outlet(tile, line);
        Point point = {k};
        Complex low = tile.at(line, tile.bin_place(k, pass.split_count));
        Complex high = {};
        Point second = {};
        if (mixed) {
            high = tile.at(line, tile.bin_place(k > 0 ? pass.length - k : 0, pass.split_count));
            second = separate_spectra(tile, k, low, high);
        }
#pragma unroll 1
        for (unsigned i = 0; i <= mixed; i++) {
            outlet.store(point, low);
            point = second;
            low = high;
        }
    });
}

// Calls work(line, the place of the sub-line, slot) for every slot of every convolution.
template <class Work>
inline void for_slots(const GeneralTile &tile, Work work) {
    const sf_general_pass &pass = tile.pass();
    tile.for_each(pass.sub_lines * pass.padded.by, true, [&](unsigned line, unsigned index) {
        work(line, tile.sub_line_place(index / pass.padded), index % pass.padded);
    });
}

// Bluestein's chirp comes before the convolution, at the end SF_LOAD, and again after it.
inline void multiply_by_chirp(const GeneralTile &tile, unsigned end) {
    for_slots(tile, [&](unsigned line, unsigned start, unsigned slot) {
        Complex &value = tile.at(line, start + slot);
        value = slot < tile.pass().chirped[end]
                    ? (end == SF_LOAD ? value : conjugate(value)) * tile.table(SF_CHIRP)[slot]
                    : Complex{0, 0};
    });
}

// The product of `middle_stage` in convolution.cuh, for Rader's and Bluestein's methods.
inline void multiply_by_filter(const GeneralTile &tile) {
    const sf_general_pass &pass = tile.pass();
    const sf_divisor radix = pass.stage[pass.stage_count - 1].radix;
    for_slots(tile, [&](unsigned line, unsigned start, unsigned slot) {
        const unsigned i = slot % radix;
        const Complex filter = tile.table(SF_FILTER)[slot / radix + i * (pass.padded.by / radix)];
        Complex &value = tile.at(line, start + slot);
        if (pass.method == SF_BLUESTEIN) {
            value = conjugate(value) * filter;
            return;
        }
        Complex point_zero = {0, 0};
        if (slot == 0) {
            Complex &waiting = tile.at(line, start + pass.padded.by);
            point_zero = waiting;
            waiting = point_zero + value;
        }
        value = i == 0 ? value * filter + point_zero : value * filter;
    });
}

// The products of a whole line that is convolved: see product.cuh.
inline void multiply_bins(const GeneralTile &tile) {
    const sf_general_pass &pass = tile.pass();
    const unsigned count = pass.unpacks ? pass.length / 2 + 1 : pass.length;
    const bool across = pass.end[SF_LOAD].across || pass.end[SF_STORE].across;
    tile.for_each(count, across, [&](unsigned line, unsigned k) {
        Complex &value = tile.at(line, tile.bin_place(k, pass.stage_count));
        const long long start = tile.locate(line).filter;
        if (pass.unpacks) {
            const unsigned mirror = tile.bin_place(k > 0 ? pass.length - k : 0, pass.stage_count);
            multiply_real_places<UNALIGNED>(tile, start, k, &value, &tile.at(line, mirror));
        } else if (pass.product) {
            value = times_bin<UNALIGNED>(tile, tile.locate(line), k, pass.length, 0, value);
        } else {
            value = conjugate(value) * tile.table(SF_FILTER)[start + k];
        }
    });
}

// Every stage goes forward. Those of a convolution then go back, in reverse order.
inline void transform_general(const GeneralTile &tile, const Instructions *bytecode,
                              scalar *cells) {
    const sf_general_pass &pass = tile.pass();
    const unsigned stages = pass.stage_count;
    const unsigned visits = 2 * stages - pass.split_count;
#pragma unroll 1
    for (unsigned visit = 0; visit <= visits; visit++) {
        if (pass.method == SF_BLUESTEIN && (visit == pass.split_count || visit == visits)) {
            multiply_by_chirp(tile, visit == visits);
            __syncthreads();
        } else if (pass.method == SF_CYCLIC && visit == stages) {
            multiply_bins(tile);
            __syncthreads();
        } else if (pass.method != SF_DIRECT && visit == stages) {
            multiply_by_filter(tile);
            __syncthreads();
        }
        if (visit < visits) {
            const bool back = visit >= stages;
            interpret_stage(tile, bytecode, cells, back ? 2 * stages - 1 - visit : visit, back);
            __syncthreads();
        }
    }
}

// Neighbouring lines of the tile belong to neighbouring bundles, as in a compiled kernel.
inline void locate_lines(const GeneralTile &tile, long long first) {
    const unsigned bundles = tile.lines.by / tile.pass().bundle;
#pragma unroll 1
    for (unsigned line = threadIdx.x; line < tile.lines.by; line += blockDim.x) {
        const unsigned number = line % bundles * tile.pass().bundle + line / bundles;
        tile.locations[line] = sf_locate(&tile.arguments, first + number);
    }
}

inline void run_pass(const sf_general_arguments &arguments, int index) {
    const sf_general_pass &pass = arguments.pass[index];
    const auto &given = *reinterpret_cast<const sf_arguments *>(arguments.arguments[index]);
    const auto *bytecode = static_cast<const Instructions *>(arguments.bytecode);
    const long long group = blockIdx.x / arguments.cluster;
    const unsigned rank = blockIdx.x % arguments.cluster;
    char *const shared = reinterpret_cast<char *>(shared_memory);
    GeneralTile tile = {{given},
                        pass,
                        {},
                        reinterpret_cast<sf_location *>(shared + pass.locations),
                        reinterpret_cast<Complex *>(shared + pass.places),
                        {}};
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        // Offsets count from the launch's first line, and a block holds only its own units.
        const sf_general_end &spec = pass.end[end];
        const unsigned before = spec.slab_points > 0 ? 0 : rank * arguments.slab_bytes;
        tile.data[end] =
            spec.in_block ? shared - group * spec.block_stride - before : given.port[end].data;
    }
    // The blocks of a cluster share the lines of one unit.
    const long long group_lines = arguments.cluster > 1
                                      ? given.line_count / (gridDim.x / arguments.cluster)
                                      : pass.block_lines;
    const long long group_start = given.first_line + group * group_lines;
    const long long begin = group_start + rank * pass.block_lines;
    const long long left = min(given.line_count, group_start + group_lines) - begin;
    const unsigned count = (unsigned)min(left, (long long)pass.block_lines);
#pragma unroll 1
    for (unsigned done = 0; done < count; done += pass.lines) {
        tile.lines = sf_divisor_of(min(count - done, pass.lines));
        locate_lines(tile, begin + done);
        __syncthreads();
        load_tile(tile);
        __syncthreads();
        transform_general(tile, bytecode, reinterpret_cast<scalar *>(shared + pass.cells));
        store_tile(tile);
        __syncthreads();
    }
}

extern "C" __global__ void __launch_bounds__(1024, 1)
    surefft_general(const sf_general_arguments arguments) {
    follow_earlier_kernel();
#pragma unroll 1
    for (int i = 0; i <= arguments.count; i++) {
        if (arguments.cluster > 1) {
            cluster_barrier<ALL_WRITES>();
        }
        if (i < arguments.count) {
            run_pass(arguments, i);
        }
    }
}

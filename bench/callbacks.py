"""Times callbacks beside cuFFT's. It needs CuPy.

usage: callbacks.py DROP_IN [SHAPE...]

DROP_IN is the path of surefft's libcufft.so.12. A shape, such as 2048x256x256, is a batch of real
transforms over all axes but the first. The load callback converts 16-bit integers and applies a
window along the rows, and the store callback stores magnitudes. Times are in milliseconds.
"""

import ctypes
import importlib
import math
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from timing import print_versions, seconds

import surefft

cupy = importlib.import_module("cupy")
nvrtc = importlib.import_module("cupy_backends.cuda.libs.nvrtc")

SHAPES = ["131072x1024", "89539x1499", "2048x256x256", "8x16777216", "1x1499x329x225"]
R2C, LOAD_REAL, STORE_COMPLEX = 42, 2, 4
CONTENDERS = ["plain", "callbacks", "drop-in", "cuFFT's", "3 kernels"]

SOURCE = """
__device__ inline float load(const short *sample, long long index, const float *window) {
    return *sample * window[(unsigned)index % ROW];
}
__device__ inline void store(float *bin, long long, float2 value, void *) {
    *bin = sqrtf(value.x * value.x + value.y * value.y);
}
"""

# cuFFT takes a piece of LTO-IR for each type.
FOR_CUFFT = {
    LOAD_REAL: """
__device__ float call2(void *samples, unsigned long long offset, void *window, void *) {
    return load((short *)samples + offset, offset, (float *)window);
}""",
    STORE_COMPLEX: """
__device__ void call4(void *bins, unsigned long long offset, float2 value, void *, void *) {
    store((float *)bins + offset, offset, value, 0);
}""",
}

# Each thread takes four elements, so that these kernels reach the speed of memory.
KERNELS = """
extern "C" __global__ void before(const short *samples, float *signal, float *window, unsigned n) {
    const unsigned first = blockIdx.x * 1024 + threadIdx.x;
    float v[4];
    for (unsigned k = 0, i = first; k < 4; k++, i += 256)
        v[k] = load(samples + min(i, n - 1), i, window);
    for (unsigned k = 0, i = first; k < 4; k++, i += 256) if (i < n) signal[i] = v[k];
}
extern "C" __global__ void after(const float2 *spectrum, float *bins, unsigned n) {
    const unsigned first = blockIdx.x * 1024 + threadIdx.x;
    float2 v[4];
    for (unsigned k = 0, i = first; k < 4; k++, i += 256) v[k] = spectrum[min(i, n - 1)];
    for (unsigned k = 0, i = first; k < 4; k++, i += 256) if (i < n) store(bins + i, i, v[k], 0);
}
"""

Run = Callable[[], object]


def check(result: int) -> None:
    if result != 0:
        raise RuntimeError(f"cuFFT's result is {result}")


def address(array: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.data.ptr)


def lto_ir_of(source: str) -> bytes:
    program = nvrtc.createProgram(source, "callbacks.cu", [], [])
    nvrtc.compileProgram(program, ["--dlink-time-opt", "--relocatable-device-code=true"])
    return bytes(nvrtc.getLTOIR(program))


class Case:
    def __init__(self, text: str, libraries: list[ctypes.CDLL]) -> None:
        self.shape = shape = tuple(map(int, text.split("x")))
        self.bins = (*shape[:-1], shape[-1] // 2 + 1)
        self.libraries = libraries
        self.source = SOURCE.replace("ROW", str(shape[-1]))
        self.window = cupy.hanning(shape[-1]).astype("float32")
        self.samples = cupy.random.randint(-32768, 32768, shape, "int32").astype("int16")
        self.signal = cupy.zeros(shape, "float32")
        self.spectrum = cupy.empty(self.bins, "complex64")
        # cuFFT may work in the whole of an output of complex numbers.
        self.output = cupy.empty(2 * math.prod(self.bins), "float32")
        self.magnitudes = self.output[: self.output.size // 2].reshape(self.bins)

    def plan_surefft(self, called: bool) -> Run:
        axes = tuple(range(1, len(self.shape)))
        if not called:
            plain = surefft.Plan(self.shape, "float32", axes, device="cuda:0")
            return lambda: plain.forward(self.signal, self.spectrum)
        load = surefft.Callback(self.source, dtype="int16")
        store = surefft.Callback(self.source, dtype="float32")
        plan = surefft.Plan(self.shape, "float32", axes, device="cuda:0", load=load, store=store)
        return lambda: plan.forward(self.samples, self.magnitudes, load_data=self.window)

    def plan_cufft(self, cufft: ctypes.CDLL, called: bool) -> Run:
        handle, rank = ctypes.c_int(), len(self.shape) - 1
        check(cufft.cufftCreate(ctypes.byref(handle)))
        # cuFFT reads these only when it plans.
        info = ctypes.byref(address(self.window))
        wrappers = FOR_CUFFT.items() if called else ()
        pieces = [(kind, b"call%d" % kind, lto_ir_of(self.source + it)) for kind, it in wrappers]
        for kind, name, code in pieces:
            size = ctypes.c_size_t(len(code))
            check(cufft.cufftXtSetJITCallback(handle, name, code, size, kind, info))
        lengths, work = (ctypes.c_int * rank)(*self.shape[1:]), ctypes.byref(ctypes.c_size_t())
        layouts = (None, 1, 1) * 2
        check(cufft.cufftMakePlanMany(handle, rank, lengths, *layouts, R2C, self.shape[0], work))
        arrays = (self.samples, self.output) if called else (self.signal, self.spectrum)
        return lambda: check(cufft.cufftExecR2C(handle, *map(address, arrays)))

    def plan_kernels(self) -> Run:
        transform = self.plan_cufft(self.libraries[1], False)
        module = cupy.RawModule(code=self.source + KERNELS)
        before, after = module.get_function("before"), module.get_function("after")

        def launch(kernel: Any, *arrays: Any) -> None:
            count = arrays[0].size
            kernel((-(-count // 1024),), (256,), (*arrays, cupy.uint32(count)))

        def run() -> None:
            launch(before, self.samples, self.signal, self.window)
            transform()
            launch(after, self.spectrum, self.magnitudes)

        return run

    def plan(self, contender: int) -> Run:
        cupy.cuda.Device(0).synchronize()  # which gives this thread the context
        if contender < 2:
            return self.plan_surefft(contender == 1)
        if contender < 4:
            return self.plan_cufft(self.libraries[contender - 2], True)
        return self.plan_kernels()


def time_case(case: Case, runs: list[Run]) -> list[float]:
    """Every contender with callbacks must give the magnitudes of the three kernels."""
    runs[-1]()
    wanted = case.magnitudes.copy()
    for name, run in list(zip(CONTENDERS, runs, strict=True))[1:-1]:
        case.output.fill(0)
        run()
        if not abs(case.magnitudes - wanted).max() <= 1e-5 * wanted.max():
            print(f"the result of {name} is wrong")
    return [1e3 * seconds(run, cupy.cuda.Device(0).synchronize, 10, 5) for run in runs]


def main(drop_in: str, shapes: list[str]) -> None:
    # NVIDIA's comes first, since its bare name would find ours once that is loaded.
    nvidia = ctypes.CDLL("libcufft.so.12")
    libraries = [ctypes.CDLL(drop_in), nvidia]
    print_versions(surefft, cupy)
    cases = [Case(shape, libraries) for shape in shapes]
    with ThreadPoolExecutor() as pool:
        plans = [[pool.submit(case.plan, i) for i in range(len(CONTENDERS))] for case in cases]
    print(f"{'':16}" + "".join(f"{name:>11}" for name in CONTENDERS))
    for shape, case, runs in zip(shapes, cases, plans, strict=True):
        times = time_case(case, [run.result() for run in runs])
        print(f"{shape:16}" + "".join(f"{time:11.3f}" for time in times), flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:] or SHAPES)

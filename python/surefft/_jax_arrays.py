"""JAX's arrays."""

from . import _core
from ._layouts import Shape, common_corner
from ._library import Array, Library, View


class Jax(Library):
    """For calls that are no operators. A run waits for its arrays, and JAX for the run."""

    mutable = False
    waits = True

    def accept(self, x: Array) -> Array:
        if isinstance(x, self.module.core.Tracer):
            raise TypeError(
                "this call of surefft cannot be traced, though its functions can; make it "
                "outside jit, grad and vmap"
            )
        return x

    def view(self, x: Array) -> View:
        return _core.view(x.block_until_ready().__dlpack__())

    def address(self, x: Array) -> int:
        return self.view(x)[0]

    def empty(self, shape: Shape, dtype: str, like: Array, strides: Shape = ()) -> Array:
        # JAX would hand over an array of half the size, which a run would write past.
        if self.module.dtypes.canonicalize_dtype(dtype) != dtype:
            raise TypeError(f"JAX makes no {dtype} while jax_enable_x64 is off; turn it on")
        # Inside jit the new array is a tracer, even if `like` is a constant.
        return self.accept(self.module.numpy.zeros(shape, dtype, device=like.device))

    def readable(self, x: Array) -> Array:
        narrow = self.module.numpy.issubdtype(x.dtype, self.module.numpy.floating)
        return self.accept(x.astype("float32" if narrow else float))

    def padded(self, x: Array, shape: Shape, dtype: str, strides: Shape = ()) -> Array:
        corner = common_corner(x.shape, shape)
        return self.empty(shape, dtype, x).at[corner].set(x[corner].astype(dtype))

    def conjugate(self, x: Array) -> Array:
        return x.conj()

    def rounded(self, x: Array) -> Array:
        return x.round() + 0

"""Importing this sets surefft as SciPy's backend, and logs who served each call.

The log is a file, since some of SciPy's tests call from child processes.
"""

import os

import numpy as np
import scipy.fft

from surefft import scipy_backend


class Counted:
    __ua_domain__ = scipy_backend.__ua_domain__

    @staticmethod
    def __ua_function__(method, args, kwargs):
        result = None
        try:
            result = scipy_backend.__ua_function__(method, args, kwargs)
            return result
        finally:
            if result is not NotImplemented:
                outcome = "served"
            elif args and np.asarray(args[0]).dtype.char in "gG":
                outcome = "long-double"
            else:
                outcome = method.__name__
            with open(os.environ["SUREFFT_CALL_LOG"], "a") as log:
                print(outcome, "child" if os.getpid() != PARENT else "parent", file=log)


PARENT = int(os.environ.setdefault("SUREFFT_CALL_PARENT", str(os.getpid())))
scipy.fft.set_global_backend(Counted)
scipy.fft.register_backend("scipy")

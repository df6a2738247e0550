"""The one reader of NumPy's .npy format."""

import math
import warnings
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from mcframe._util.errors import Refusal
from mcframe.messages import translatable

NO_PICKLES = translatable(
    "It is or holds a pickle, which could run any code, so it is never loaded. Save an array of "
    'numbers with np.save("q.npy", Q), or a dict with json.dump({{str(k): '
    "np.asarray(v).tolist() for k, v in Q.items()}}, file)."
)
TOO_LARGE = translatable("It is too large: the limit is {most:,} bytes.")
DAMAGED = translatable("It is cut short or damaged: {cause:.200}.")


def read_array(file: IO[bytes], most_bytes: int) -> NDArray[Any]:
    """The header is checked first, since a small file can claim any size."""
    npy = np.lib.format
    try:
        with warnings.catch_warnings(action="ignore"):
            is_first = npy.read_magic(file) == (1, 0)
            read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
            shape, _, dtype = read_header(file)
            if dtype.hasobject:
                raise Refusal(NO_PICKLES)
            if math.prod(max(size, 1) for size in shape) * max(dtype.itemsize, 1) > most_bytes:
                raise Refusal(TOO_LARGE, most=most_bytes)
            file.seek(0)
            return npy.read_array(file, allow_pickle=False)
    except Refusal:
        raise
    # numpy passes on whatever its tokenizer, its parser, zipfile or zlib raises.
    except Exception as error:
        raise Refusal(DAMAGED, cause=str(error)) from None

"""`arrays:FILE.npz`: `P` and `R` as `Model.from_arrays` takes them, and any `gamma` or `start`."""

import os
import zipfile
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mcframe.plugin import InputError, Model, Option, words

GAMMA = 0.9
MOST_NUMBERS = 100_000_000
NAMES = ("P", "R", "gamma", "start")
# Other tools' names for what would change the answer. They must not be passed over.
ALIASES = {"gamma", "discount", "beta", "start", "initial", "mu", "p0", "terminal", "done", "mask"}
SAVE = "numpy.savez(FILE, P=transitions, R=rewards)"
LAYOUT_HELP = "It is sas for P[state, action, next state], or ass for P[action, state, next state]."
OPTIONS = [Option("layout", None, LAYOUT_HELP, type=str, choices=("sas", "ass"))]


def arrays(argument: str, with_parameters: Callable[..., Model]) -> Model:
    found = _read(path := os.path.expanduser(argument))  # noqa: PTH111
    shape = found["P"].shape
    fits_both = len(shape) == 3 and shape[0] == shape[1] == shape[2] > 1
    layout = None if fits_both else "ass" if shape[:1] != shape[1:2] == shape[2:] else "sas"
    return with_parameters(partial(_model, path, found, layout=layout))


def _model(path: str, found: dict[str, Any], layout: Any) -> Model:
    if layout is None:
        raise InputError(
            words(
                "In {path}, P has as many actions as states, so it can be read in two ways. "
                "Add --set 'layout = …', with sas for P[state, action, next state], or ass "
                "for P[action, state, next state].",
                path=path,
            )
        )
    gamma, start = found.get("gamma", np.array(GAMMA)).squeeze().tolist(), found.get("start")
    try:
        return Model.from_arrays(found["P"], found["R"], gamma=gamma, start=start, layout=layout)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read(path: str) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            held = [name.removesuffix(".npy") for name in archive.namelist()]
            if not {"P", "R"} <= {*held}:
                raise InputError(
                    words(
                        "{path} needs arrays P and R, but holds {held!r:.100}. Write it with "
                        "{save}.",
                        path=path,
                        held=held,
                        save=SAVE,
                    )
                )
            for name in held:
                if name not in NAMES and ALIASES & {*name.lower().split("_")}:
                    raise InputError(
                        words(
                            "{path} holds an array {name!r:.40}, which would be ignored. Only P, "
                            "R, gamma and start are read: rename it, or leave it out.",
                            path=path,
                            name=name,
                        )
                    )
            return {name: _array(archive, name) for name in NAMES if name in held}
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            words(
                "Can't read {path}: {reason}.",
                path=path,
                reason=words(error.strerror) if error.strerror else error,
            )
        ) from None
    # zipfile, zlib and numpy's parser of headers have a dozen kinds of error between them.
    except Exception as error:
        raise InputError(
            words(
                "{path} is no .npz file, or is damaged: {error}. Write it with {save}.",
                path=path,
                error=error,
                save=SAVE,
            )
        ) from None


def _array(archive: zipfile.ZipFile, name: str) -> Any:
    """Its header is looked at first: a small file can unpack to any size."""
    npy = np.lib.format
    with archive.open(f"{name}.npy") as member:
        is_first = npy.read_magic(member) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(
            member
        )
        if dtype.kind not in "biuf":
            raise InputError(
                words(
                    "In {path}, {name} must hold plain numbers, not {dtype}. Sparse matrices "
                    "and other objects can be given to Model.from_arrays in a py: file.",
                    path=archive.filename,
                    name=name,
                    dtype=dtype,
                )
            )
        if np.prod(shape, dtype=float) > MOST_NUMBERS:
            raise InputError(
                words(
                    "In {path}, {name} has the shape {shape}: over {most_numbers:,} numbers.",
                    path=archive.filename,
                    name=name,
                    shape=shape,
                    most_numbers=MOST_NUMBERS,
                )
            )
        member.seek(0)
        return npy.read_array(member, allow_pickle=False)

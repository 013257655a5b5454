"""One module for each tool's files. A module here that defines `FORMAT` is found and used."""

import importlib
import pkgutil
from functools import cache

from truescore.inputs.formats.protocol import File, Format


@cache
def all_formats() -> dict[str, Format]:
    """Every format, by the name of its module."""
    modules = {
        found.name: importlib.import_module(f"{__name__}.{found.name}")
        for found in pkgutil.iter_modules(__path__)
    }
    return {name: module.FORMAT for name, module in modules.items() if hasattr(module, "FORMAT")}


def claims(file: File) -> list[Format]:
    """The formats that recognise a file; a fallback is asked only if no other does."""
    formats = all_formats().values()
    particular = [each for each in formats if not each.fallback and each.recognises(file)]
    return particular or [each for each in formats if each.fallback and each.recognises(file)]

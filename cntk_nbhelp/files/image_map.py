"""Read an image map file, whose lines have an optional key, a path and a class id, separated by tabs."""

import os
import re
from typing import Iterator, NamedTuple, Optional, Tuple

from .opening import FileLine, head_of

NO_TABS = "no tabs"
LABEL_NOT_A_NUMBER = "label not a number"
LABEL_TOO_LARGE = "label too large"


class MapFlaw(NamedTuple):
    kind: str
    line: FileLine
    label: str = ""


def map_flaws(path: str, classes: Optional[int]) -> Iterator[MapFlaw]:
    """Yield a flaw for each line in the head of the file that CNTK refuses."""
    for line in head_of(path).lines:
        columns = line.text.split("\t")[:3]
        number = re.match(r"\s*\+?([0-9]{1,18})", columns[-1])
        if len(columns) < 2:
            yield MapFlaw(NO_TABS, line)
        elif number is None:
            yield MapFlaw(LABEL_NOT_A_NUMBER, line, columns[-1])
        elif classes is not None and int(number.group(1)) >= classes:
            yield MapFlaw(LABEL_TOO_LARGE, line, number.group(1))


def listed_images(path: str) -> Iterator[Tuple[FileLine, str]]:
    """Yield the lines in the head of the file, each with its image's path. `...` stands for the map's folder."""
    for line in head_of(path).lines:
        columns = line.text.split("\t")[:3]
        if len(columns) > 1:
            image = columns[-2]
            if image.startswith("..."):
                image = (os.path.dirname(path) or ".") + image[3:]
            yield line, image


def line_naming(path: str, file: str) -> Optional[FileLine]:
    """Return the first line of a map or scp file that names this file."""
    name = os.path.basename(file.replace("\\", "/"))
    return next((line for line in head_of(path).lines if name and name in line.text), None)

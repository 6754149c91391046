"""Find the size of a row's image."""

import io
import math
import os
from collections.abc import Mapping
from typing import Any

from rewards._core.cells import as_text
from rewards._core.columns import Row, is_null, is_sequence
from rewards._reading.messages import images_in
from rewards._runtime.loading import loading

from .shapes import shapes_in

SIZE_COLUMNS = ("img_size", "image", "images")


class NoImage(ValueError):
    """The row has neither a size nor an image."""


def size_of(row: Row) -> tuple[float, float]:
    """Return the width and the height, from `img_size` or else from the row's image. Raises `ValueError`."""
    if not is_null(stated := row.get("img_size")):
        numbers = [number for shape in shapes_in(as_text(stated)) for number in shape.numbers]
        if len(numbers) != 2 or not all(0 < number < math.inf for number in numbers):
            raise ValueError("its `img_size` is not a width and a height")
        return numbers[0], numbers[1]
    in_prompt = [block.get("image") for block in images_in(row.get("prompts"))]
    cells: list[Any] = [row.get("image"), row.get("images"), in_prompt]
    for cell in cells:
        images = [image for image in (cell if is_sequence(cell) else [cell]) if image is not None]
        if len(sizes := set(map(_measure, images))) > 1:
            raise ValueError("its images differ in size, so it needs `img_size`")
        if sizes:
            return sizes.pop()
    raise NoImage("it has no `img_size` and no image")


def _measure(image: Any) -> tuple[float, float]:
    """Measure a PIL image, a file's bytes or its path. Hugging Face's files hold `{"bytes": ..., "path": ...}`."""
    if hasattr(image, "width") and hasattr(image, "height"):
        return image.width, image.height
    if isinstance(image, Mapping):
        image = image.get("bytes") or image.get("path")
    if not (isinstance(image, bytes) or (isinstance(image, (str, os.PathLike)) and os.path.isfile(image))):
        raise ValueError("its image is not a PIL image, bytes or a local file, so it needs `img_size`")
    try:
        with loading:
            from PIL import Image
    except ImportError:
        raise ImportError('Measuring an image file needs Pillow: pip install "grpo-rewards[vision]"') from None
    try:
        with Image.open(io.BytesIO(image) if isinstance(image, bytes) else image) as opened:
            return opened.size
    except OSError:
        raise ValueError("its image cannot be read") from None

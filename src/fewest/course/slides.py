"""A lesson as slides."""

import logging
from pathlib import Path


def deck(lesson: Path) -> bytes:
    from nbconvert import SlidesExporter

    exporter = SlidesExporter(
        reveal_scroll=True,
        reveal_width="1400",
        reveal_height="860",
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )
    exporter.log = logging.Logger(__name__, logging.ERROR)  # It would warn of each plot without an alternative text.
    return str(exporter.from_filename(str(lesson))[0]).encode()

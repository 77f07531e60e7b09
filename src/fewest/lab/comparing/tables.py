"""A table that prints its numbers for people. It imports pandas, so import it only on use."""

import pandas as pd

from fewest.lab.output import show


class Table(pd.DataFrame):  # type: ignore[misc]
    """The values keep all their digits. They print whole, or to three figures: 1,136,856 and not 1136856.1667."""

    @property
    def _constructor(self) -> type["Table"]:
        return Table

    def __repr__(self) -> str:
        with pd.option_context("display.float_format", show):
            return str(super().__repr__())

    def _repr_html_(self) -> object:
        with pd.option_context("display.float_format", show):
            return super()._repr_html_()

"""A row of standings as cells, the same on the screen and in a printed result."""

from rich.text import Text

from tourney.results.standings import Row
from tourney.text import printable

COLUMNS = ("#", "Item", "Score", "Interval", "Best", "Won", "Lost", "Tied")


def cells(place: int, row: Row) -> list[Text]:
    figures = [f"{row.score:+z.2f}", f"{row.low:+z.2f} to {row.high:+z.2f}", f"{row.chance:.0%}"]
    figures += [f"{count:,}" for count in (row.wins, row.losses, row.ties)]
    return [
        Text(str(place), justify="right"),
        Text(printable(row.name)),
        *(Text(figure, justify="right") for figure in figures),
    ]

"""The light theme's colours. An inlined figure swaps each for the CSS variable of its name."""

PAPER = "#fffefb"
INK = "#1d2025"
MUTED = "#5b616b"
GRID = "#e4e2dc"
BLUE = "#1a5c9e"
ORANGE = "#b04a12"

VARIABLES = {
    PAPER: "paper",
    INK: "ink",
    MUTED: "muted",
    GRID: "grid",
    BLUE: "blue",
    ORANGE: "orange",
}

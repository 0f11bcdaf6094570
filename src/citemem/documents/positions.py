"""Order keys for blocks: hexadecimal fractions, so that there is always room between two."""

_WIDTH = 10
_STRIDE = 16**4


def between(low: str, high: str | None, count: int) -> list[str]:
    """`count` rising keys above `low` and below `high`. "" is the start, and None the end."""
    assert high is None or low < high
    width = max(_WIDTH, len(low), len(high or ""))
    while True:
        start = int(low.ljust(width, "0"), 16)
        stop = 16**width if high is None else int(high.ljust(width, "0"), 16)
        # Short strides leave most of the room at the end, where lines are usually added.
        if step := min((stop - start) // (count + 1), _STRIDE):
            return [f"{start + step * n:0{width}x}".rstrip("0") for n in range(1, count + 1)]
        width += 4


def fill(known: list[str | None]) -> list[str]:
    """Rising keys that keep each known one, unless it is not above the one before."""
    keys: list[str] = []
    waiting = 0
    for key in known:
        low = keys[-1] if keys else ""
        if key is None or key <= low:
            waiting += 1
            continue
        keys += [*between(low, key, waiting), key] if waiting else [key]
        waiting = 0
    return keys + between(keys[-1] if keys else "", None, waiting)

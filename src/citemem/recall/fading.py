"""How things sink with age, in ranking and in the prompt budget. Text itself never fades."""

DAY = 86_400_000_000
HALF_LIFE_DAYS = {"faint": 30.0, "normal": 180.0, "vivid": 720.0, "seared": float("inf")}


def freshness(level: str, age: int) -> float:
    """From 1, when just said, towards 0. What has no level sinks like a normal fact."""
    return float(0.5 ** (max(age, 0) / DAY / HALF_LIFE_DAYS.get(level, HALF_LIFE_DAYS["normal"])))

"""Results as lines of a table, and as JSON."""

from dataclasses import asdict

from bench.result import Capped, Result, show

LINE = "{:<62} {:>9} {:>9} {:>9} {:>8} {:>8}  {:<6} {}"
VERDICTS = {True: "met", False: "MISSED", None: ""}


def heading(title: str) -> str:
    columns = LINE.format("", "ours", "peer", "limit", "speed-up", "of limit", "", "target")
    return f"\n{title}\n{columns}"


def _ratio(ratio: float | None, sign: str = "") -> str:
    return "" if ratio is None else f"{sign}{ratio:.{0 if ratio >= 100 else 2}f}x"


def line(result: Result) -> str:
    figures = [show(figure, result.unit) for figure in (result.ours, result.peer, result.limit)]
    speedup = _ratio(result.speedup, ">" if isinstance(result.peer, Capped) else "")
    verdict = [VERDICTS[result.met], ", ".join(result.conditions())]
    work = f"{result.column}: {result.work}" if result.column else result.work
    return LINE.format(work, *figures, speedup, _ratio(result.overhead), *verdict).rstrip()


def record(group: str, result: Result) -> dict[str, object]:
    capped = [name for name in ("ours", "peer") if isinstance(getattr(result, name), Capped)]
    ratios = {"speedup": result.speedup, "overhead": result.overhead}
    return {"group": group, **asdict(result), **ratios, "capped": capped, "met": result.met}

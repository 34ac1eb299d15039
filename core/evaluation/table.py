"""The comparison table, as the command and the page both show it."""

from core.evaluation.results import TOP_KS, EvalResult
from core.jobs import duration
from core.photos.corruptions import KINDS

# Stérin (2017), figure 10: top-1, 3, 5 and 10 in percent, and seconds a request less extraction.
PAPER = {
    "bow": (7, 14, 20, 25, 0.01),
    "takeall": (None, None, None, 30, None),
    "knnmaj": (53, 72, 77, 84, 0.7),
    "memvec": (51, 64, 71, 80, 0.1),
    "fcmaj": (60, 74, 80, 86, 0.002),
    "fcavg": (61, 75, 82, 89, 0.002),
    "rfmaj": (40, 51, 57, 69, 0.1),
    "rfavg": (49, 67, 76, 85, 0.1),
}
NOTE = (
    "Accuracy is in percent, with its 95% interval. Fit leaves out feature extraction; a request "
    "includes it, and ranking does not. The paper's figures (top-1/3/5/10, ranking) are from its "
    "own 196 dresses and its own hardware."
)
DISTORTIONS_NOTE = " ".join(f"**{kind}**: {meaning}." for kind, meaning in KINDS.items())


def row(result: EvalResult) -> dict[str, str]:
    return {
        "Method": result.method,
        **{f"Top-{k}": _accuracy(result, k) for k in TOP_KS},
        "Mean rank": f"{result.ranks.mean():.1f}",
        "Fit": duration(result.fit_seconds),
        "Request": duration(result.request_seconds),
        "Ranking": duration(result.ranking_seconds),
        "Paper, own data": _paper(result.method),
    }


def numbers(result: EvalResult) -> dict[str, object]:
    """The same row with one plain number a cell, for a spreadsheet."""
    cells = result.as_json()
    for k in TOP_KS:
        cells[f"top{k}_low"], cells[f"top{k}_high"] = cells.pop(f"top{k}_interval")
    for k, percent in zip(TOP_KS, PAPER.get(result.method, [None] * 4), strict=False):
        cells[f"top{k}_in_paper_on_its_own_data"] = percent / 100 if percent else ""
    return cells


def _accuracy(result: EvalResult, k: int) -> str:
    low, high = result.interval(k)
    return f"{100 * result.top(k):.1f} ({100 * low:.0f}–{100 * high:.0f})"


def _paper(method: str) -> str:
    if method not in PAPER:
        return ""
    *percents, seconds = PAPER[method]
    return "/".join(str(p or "–") for p in percents) + (
        f", {1000 * seconds:.0f} ms" if seconds else ""
    )

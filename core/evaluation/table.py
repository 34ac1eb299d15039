"""The comparison table, as the command and the page both show it."""

from core.evaluation.outcome import TOP_KS, Outcome
from core.jobs import duration
from core.photos.snapshots import KINDS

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


def row(outcome: Outcome) -> dict[str, str]:
    return {
        "Method": outcome.method,
        **{f"Top-{k}": _accuracy(outcome, k) for k in TOP_KS},
        "Mean rank": f"{outcome.ranks.mean():.1f}",
        "Fit": duration(outcome.fit_seconds),
        "Request": duration(outcome.request_seconds),
        "Ranking": duration(outcome.ranking_seconds),
        "Paper, own data": _paper(outcome.method),
    }


def numbers(outcome: Outcome) -> dict[str, object]:
    """The same row with one plain number a cell, for a spreadsheet."""
    cells = outcome.as_json()
    for k in TOP_KS:
        cells[f"top{k}_low"], cells[f"top{k}_high"] = cells.pop(f"top{k}_interval")
    for k, percent in zip(TOP_KS, PAPER.get(outcome.method, [None] * 4), strict=False):
        cells[f"top{k}_in_paper_on_its_own_data"] = percent / 100 if percent else ""
    return cells


def _accuracy(outcome: Outcome, k: int) -> str:
    low, high = outcome.interval(k)
    return f"{100 * outcome.top(k):.1f} ({100 * low:.0f}–{100 * high:.0f})"


def _paper(method: str) -> str:
    if method not in PAPER:
        return ""
    *percents, seconds = PAPER[method]
    return "/".join(str(p or "–") for p in percents) + (
        f", {1000 * seconds:.0f} ms" if seconds else ""
    )

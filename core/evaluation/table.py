"""The comparison table, as the command and the page both show it."""

from core.evaluation.outcome import TOP_KS, Outcome


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"
    return f"{seconds:.1f} s" if seconds < 90 else f"{seconds / 60:,.0f} min"


def row(outcome: Outcome) -> dict[str, str]:
    """Accuracies in percent, each with its 95% interval."""
    accuracies = {
        f"Top-{k}": "{:.1f} ({:.0f}–{:.0f})".format(
            *(100 * share for share in (outcome.top(k), *outcome.interval(k)))
        )
        for k in TOP_KS
    }
    return {
        "Method": outcome.method,
        **accuracies,
        "Mean rank": f"{outcome.ranks.mean():.1f}",
        "Fit": duration(outcome.fit_seconds),
        "Request": duration(outcome.request_seconds),
        "Less extraction": duration(outcome.ranking_seconds),
    }

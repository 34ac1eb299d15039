"""The comparison table, as the command and the page both show it."""

from core.evaluation.outcome import TOP_KS, Outcome
from core.jobs import duration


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

"""A running test's evidence over time."""

import numpy as np
from matplotlib.axes import Axes

from evenly.core import words
from evenly.core.shares import percent
from evenly.live.change import Change
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.style import ALARM, BLUE, INK, MUTED
from evenly.report.result import Result

_HISTORY_SHOWN = 4
"""Times the length of the changed period."""
_MOST_STEPS = 24


def change_panel(change: Change) -> Panel:
    edges, running = np.array(change.edges), np.append(0, np.cumsum(change.counts))
    end, late = change.edges[-1], change.edges[-1] - change.began
    left = max(change.edges[0], change.began - _HISTORY_SHOWN * late)
    # Short periods are joined, since their shares are mostly noise.
    cuts = edges.searchsorted(np.linspace(left, end, _MOST_STEPS + 1), "right") - 1
    kept = np.union1d(cuts, [change.edges.index(change.began), len(edges) - 1])
    edges, running = edges[kept].astype(float), running[kept]
    shares = np.diff(running) / np.diff(edges)

    def draw(axes: Axes) -> None:
        began = f"from about {words.number(change.began)}"
        axes.axvspan(float(change.began), float(end), color=ALARM, alpha=0.12, lw=0, label=began)
        axes.stairs(shares, edges, baseline=None, color=BLUE, lw=2, label="seen")
        axes.axhline(change.chance, color=INK, linestyle="--", lw=1, label="expected")
        axes.set(xlabel="samples", ylabel="share of samples", xlim=(float(left), float(end)))
        axes.yaxis.set_major_formatter(lambda share, _: percent(share))
        style.whole_ticks(axes.xaxis, 4)
        axes.margins(y=0.15)
        style.legend(axes)

    caption = f"How often {change.name.text} {change.name.verb}, in each period up to the fail."
    return Panel("When it changed", caption, draw, alarming=True)


def evidence_panel(
    result: Result, history: tuple[tuple[int, float], ...], threshold: float, decided_at: int | None
) -> Panel:
    samples = [float(samples) for samples, _ in history]
    evidence = [evidence for _, evidence in history]
    crossed = max(evidence, default=0) >= threshold

    def draw(axes: Axes) -> None:
        axes.axhline(0, color=MUTED, linewidth=0.6)
        axes.plot(samples, evidence, "-o", color=BLUE, markevery=[-1] if samples else None, lw=2)
        axes.axhline(threshold, color=ALARM, linestyle="--", label="a bias is shown")
        if decided_at:
            verdict = result.verdict.replace("_", " ")
            label = f"{verdict} at {words.number(decided_at)}"
            axes.axvline(float(decided_at), color=INK, linestyle=":", label=label)
        if max(map(abs, evidence), default=0) > 20 * threshold:
            # Evidence grows without limit after a fail, and would flatten the crossing.
            axes.set_yscale("symlog", linthresh=10)
            axes.yaxis.set_major_formatter(style.tick)
            axes.yaxis.get_major_locator().set_params(numticks=7)  # type: ignore[call-arg]
        if result.samples > 20 * (decided_at or result.samples):
            axes.set_xscale("log")
            style.log_ticks(axes.xaxis)
        else:
            axes.set_xlim(0, 1.04 * max(result.samples, 1))
            style.whole_ticks(axes.xaxis, 4)
        axes.margins(y=0.1)
        axes.set(xlabel="samples", ylabel="evidence of bias, in nats")
        style.legend(axes)

    caption = (
        "The log of the martingale. A correct source stays under the dashed line for ever in at "
        f"least {style.confidence(result.settings.delta)} of runs."
    )
    if decided_at and not crossed:
        caption += (
            " This verdict came from another test: of a checkpoint's sample, or of one period."
        )
    return Panel("Evidence over time", caption, draw, alarming=crossed)

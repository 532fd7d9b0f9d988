"""The chart of accuracy against training time."""

from contenders import BACKENDS, PEERS
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator


def draw(results, path):
    columns = min(len(results), 3)
    rows = -(-len(results) // columns)
    figure = Figure(figsize=(max(3.6 * columns, 5.5), 3 * rows + 0.7), layout="constrained")
    for number, (corpus, found) in enumerate(results.items(), 1):
        axes = figure.add_subplot(rows, columns, number, title=corpus, xscale="log")
        for name, marker in zip([*BACKENDS, *PEERS], "oDs^vP", strict=True):
            figures = found[name]
            axes.scatter(
                figures["train_seconds"],
                100 * figures["accuracy"],
                marker=marker,
                s=60,
                color="tab:red" if name in BACKENDS else "dimgray",
                label=f"maxent_tc, {name}" if name in BACKENDS else name,
            )
        axes.set(xlabel="Training seconds", ylabel="Accuracy %")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.margins(0.15)
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(path, dpi=120)

"""Targets and Markdown tables."""

from typing import NamedTuple


class Check(NamedTuple):
    """One target on one case, with a value for each backend that it covers."""

    what: str
    case: str
    relation: str  # "≥" or "≤"
    bounds: dict[str, float]
    values: dict[str, float]
    form: str = "{:,.2f}x"

    def met(self, backend):
        value, bound = self.values[backend], self.bounds[backend]
        return value >= bound if self.relation == "≥" else value <= bound

    def cell(self, backend):
        if backend not in self.values:
            return ""
        value, bound = map(self.form.format, (self.values[backend], self.bounds[backend]))
        return f"{value} ({self.relation} {bound}) {'met' if self.met(backend) else '**missed**'}"


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines
    )

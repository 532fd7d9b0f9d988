"""A labelled corpus as training holds it: counts, targets, and which rows repeat each other."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, count

from ..maxent.targets import Targets
from .auxiliary import Auxiliary
from .copies import Copies, Groups
from .counts import Counts, all_but


@dataclass(frozen=True)
class Dataset:
    counts: Counts
    targets: Targets
    copies: Copies
    places: Sequence[int]  # of the rows, among the documents that were read
    checksums: Sequence[int]  # of all the texts read that have weight, whatever is taken
    auxiliary: Auxiliary = field(default_factory=Auxiliary)
    dense: bool = False  # every term is to have a weight for every label, however many

    def __len__(self) -> int:
        return len(self.targets)

    def copy(self) -> Dataset:
        """One whose counts can be used up while this one's stay whole."""
        return replace(self, counts=self.counts.copy())

    def take(self, rows: Sequence[int]) -> Dataset:
        """These rows, ascending, as a corpus of their own: with no trace of the others' labels."""
        targets = self.targets.take(rows)
        return replace(
            self,
            counts=self.counts.take(rows),
            targets=targets.with_labels(targets.labels_in_use()),
            copies=self.copies.take(rows),
            places=array("i", map(self.places.__getitem__, rows)),
        )

    def without(self, rows: Iterable[int]) -> Dataset:
        return self.take(all_but(rows, len(self)))

    def without_weightless(self) -> Dataset:
        """Less the documents of weight 0, which teach nothing: not even that their label exists."""
        weights = self.targets.weights
        return self if all(weights) else self.take(list(compress(count(), weights)))

    def merged(self) -> Dataset:
        """One row for each text and label. A text's labels share its mean weight."""
        if not self.copies.identical:
            return self
        outcomes, old = self.targets.outcomes, self.targets.weights
        weights, times, repeats = array("d", old), Counter[int](), []
        for group in self.copies.identical:
            firsts: dict[int, int] = {}
            for row in group:
                weights[row], first = 0.0, firsts.setdefault(outcomes[row], row)
                weights[first] += old[row] / len(group)
                times[first] += 1
                repeats += [row] * (row != first)
        targets, copies = replace(self.targets, weights=weights), self.copies._replace(times=times)
        whole = replace(self, targets=targets, copies=copies)
        return whole.without(repeats) if repeats else whole

    def judged(self, rows: Iterable[int]) -> list[int]:
        """Of these rows, those that a figure counts: near-copies count once."""
        return self.one_of_each(self.copies.near, rows)

    def one_of_each(self, groups: Groups, rows: Iterable[int]) -> list[int]:
        """These rows, but of each group only one, which has the group's commonest label."""
        chosen, outcomes = set(rows), self.targets.outcomes
        for group in groups:
            if len(present := [row for row in group if row in chosen]) > 1:
                votes = dict.fromkeys(map(outcomes.__getitem__, present), 0)
                for row in present:
                    votes[outcomes[row]] += self.copies.times.get(row, 1)
                chosen.difference_update(present)
                chosen.add(
                    max(present, key=lambda row: (votes[outcomes[row]], *self._content(row)))
                )
        return sorted(chosen)

    def in_own_order(self, rows: Iterable[int]) -> array[int]:
        """One that follows from the texts, so that shuffling a corpus does not change its model."""
        return array("i", sorted(rows, key=self.copies.fingerprints.__getitem__))

    def _content(self, row: int) -> tuple[int, int]:
        """Breaks a tie in the same way wherever the row stands."""
        return self.copies.fingerprints[row], -self.targets.strata[row]

    def different_texts(self) -> int:
        """The number of linked groups, and of rows in none."""
        return len(self) - sum(len(group) - 1 for group in self.copies.linked)

    def figures(self) -> dict[str, int]:
        """The documents, those that repeat an earlier text and its label, those that nearly repeat
        a text, and any texts whose labels conflict."""
        identical, near, _, _, times = self.copies
        labellings = [len({self.targets.outcomes[row] for row in group}) for group in identical]
        merged = sum(times.values()) - len(times)
        found = {
            "documents": len(self) + merged,
            "copies": merged + sum(map(len, identical)) - sum(labellings),
            "near_copies": sum(len(g) - 1 for g in near) - sum(len(g) - 1 for g in identical),
        }
        conflicts = sum(different > 1 for different in labellings)
        return found | {"conflicts": conflicts} if conflicts else found

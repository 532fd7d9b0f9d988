"""Parse a template. Nothing in it is ever run as code."""

from __future__ import annotations

from collections.abc import Callable

from ...errors import suggest
from ...support import limits, registry
from .attributes import ATTRIBUTES, DOCUMENT_ATTRIBUTES, Attribute
from .bands import read_bands
from .detectors import read_list, read_ngrams, read_pattern
from .scanner import Scanner, Symbol
from .tree import (
    EVERY_CATEGORY,
    OTHER,
    Bands,
    Call,
    Expression,
    FlagRule,
    Rule,
    Subject,
    Template,
    Weight,
    attributes_in,
)

FUNCTIONS = {"log": 1, "exp": 1, "sqrt": 1, "abs": 1, "min": 2, "max": 2}  # name: arguments
_NORMS = {"none": 0, "l1": 1, "l2": 2}
_TOO_DEEP = f"the expression nests deeper than the limit of {limits.TEMPLATE_NESTING}"


def parse_template(source: str) -> Template:
    return _Parser(source).template()


class _Parser:
    def __init__(self, source: str) -> None:
        self.scanner = Scanner(source)
        self.bands: dict[str, Bands] = {}
        self.label_names: set[str] = set()
        self.values: dict[str, Expression] = {}  # weight tables and `let` names
        self.attributes: dict[str, Attribute] = {}
        self.rules: list[Rule] = []
        self.subjects: dict[str, Subject] = {}  # lists and patterns
        self.unused: dict[str, Symbol] = {}  # of those
        self.flags: list[FlagRule] = []
        self.ngrams: tuple[int, ...] = ()
        self.positions = 0
        self.bias = 0.0
        self.norm: int | None = None
        self.depth = 0
        self.measures: dict[int, tuple[int, int]] = {}  # id of a Call: (operations, nesting)

    def template(self) -> Template:
        statements: dict[str, Callable[[Symbol], None]] = {
            "template": self.template_statement,
            "weight": self.weight_statement,
            "let": self.let_statement,
            "list": self.subject_statement,
            "pattern": self.subject_statement,
            "ngrams": self.ngrams_statement,
            "feature": self.feature_statement,
            "normalise": self.normalise_statement,
            "normalize": self.normalise_statement,
        }
        while self.scanner.next.kind != "end":
            if self.scanner.accept("\n"):
                continue
            keyword = self.scanner.name("a statement")
            if keyword.text not in statements:
                hint = suggest(keyword.text, statements)
                raise keyword.error(f"unknown statement {keyword.text!r}; {hint}")
            statements[keyword.text](keyword)
            self.scanner.expect("\n")
        if not self.rules:
            raise self.scanner.next.error(
                "no word features: add one, as in feature word & L = count"
            )
        for name in self.unused.values():
            raise name.error(f"no feature uses {name.text}: add one, as in feature {name.text} & L")
        if all(rule.subject != EVERY_CATEGORY for rule in self.flags):
            self.flags.append(FlagRule(EVERY_CATEGORY))
        flags = tuple(sorted(self.flags, key=lambda rule: rule.subject == EVERY_CATEGORY))
        rules: list[Rule | FlagRule] = [*self.rules, *flags]
        used = {bands.attribute for rule in rules for bands in rule.conditions}
        used.update(*(attributes_in(rule.value) for rule in rules))
        attributes = {name: self.attributes[name] for name in sorted(used)}
        fields = {
            name
            for bands in self.bands.values()
            if self.attributes[bands.attribute] is DOCUMENT_ATTRIBUTES["field"]
            for name, _ in bands.members
        }
        named = tuple(sorted(fields - {"title", "body", OTHER}))
        return Template(
            tuple(self.rules), self.bias, self.norm or 0, attributes, flags, self.ngrams, named
        )

    def subject_statement(self, keyword: Symbol) -> None:
        place, name = self.scanner.next, self.new_name()
        self.scanner.expect("=")
        self.unused[name] = place
        if keyword.text == "list":
            self.subjects[name] = read_list(self.scanner, name)
            return
        self.subjects[name], positions = read_pattern(self.scanner, name)
        self.positions += positions
        if self.positions > limits.PATTERN_POSITIONS:
            raise place.error(
                "with their repeats written out, the patterns are over the limit of "
                f"{limits.PATTERN_POSITIONS} characters"
            )

    def ngrams_statement(self, keyword: Symbol) -> None:
        if self.ngrams:
            raise keyword.error("a template has one ngrams statement: give it a range, as in 3..4")
        self.ngrams = read_ngrams(self.scanner)

    def template_statement(self, keyword: Symbol) -> None:
        name = self.new_name()
        self.scanner.expect("=")
        subject = self.scanner.name("an attribute")
        if subject.text == "label":
            self.label_names.add(name)
        else:
            attribute = self.attribute(subject, also_known=["label"])
            self.bands[name] = read_bands(self.scanner, name, subject, attribute)

    def weight_statement(self, keyword: Symbol) -> None:
        name = self.new_name()
        self.scanner.expect("(")
        subject = self.scanner.name("a template")
        bands = self.known_bands(subject)
        self.scanner.expect(")")
        self.scanner.expect("=")
        table = {}
        for key in self.scanner.entries():
            if key.text not in bands.names:
                hint = suggest(key.text, bands.names)
                raise key.error(f"template {bands.name} has no value {key.text!r}; {hint}")
            table[key.text] = self.scanner.number()
        if missing := [band for band in bands.names if band not in table]:
            raise subject.error(
                f"weight table {name} lacks {bands.name}'s value {', '.join(missing)}"
            )
        self.values[name] = Weight(bands, tuple(table[band] for band in bands.names))

    def let_statement(self, keyword: Symbol) -> None:
        name = self.new_name()
        self.scanner.expect("=")
        self.values[name] = self.sum()

    def feature_statement(self, keyword: Symbol) -> None:
        parts: dict[str, Symbol] = {}
        subjects: dict[str, Subject] = {}
        while not parts or self.scanner.accept("&"):
            part = self.scanner.name("word or a template")
            if parts.setdefault(part.text, part) is not part:
                raise part.error(f"{part.text!r} appears twice")
            if subject := self.subject(part.text):
                subjects[part.text] = subject
            if len(subjects) + ("word" in parts) > 1:
                first = next(name for name in parts if name in subjects or name == "word")
                raise part.error(f"{first} and {part.text} each need a feature of their own")
        conditions = tuple(
            self.known_bands(part)
            for name, part in parts.items()
            if name != "word" and name not in self.label_names and name not in subjects
        )
        if not self.label_names & parts.keys():
            raise keyword.error(
                "a feature must involve the label: add & L, after template L = label"
            )
        value = self.sum() if self.scanner.accept("=") else 1.0
        if "word" in parts:
            self.rules.append(Rule(conditions, value, keyword.line))
            if sum(rule.slots for rule in self.rules) > limits.TEMPLATE_SLOTS:
                raise keyword.error(
                    f"over the limit of {limits.TEMPLATE_SLOTS} features for a word"
                )
        elif subjects or (conditions and {b.attribute for b in conditions} == {"characters"}):
            subject = next(iter(subjects.values()), Subject("document"))
            self.add_flag(keyword, FlagRule(subject, conditions, value, keyword.line))
        elif not conditions and attributes_in(value) == {"characters"}:
            number = 1 + sum(
                bool(r.subject.name) for r in self.flags if r.subject.kind == "document"
            )
            subject = Subject("document", f"characters {number}")
            self.add_flag(keyword, FlagRule(subject, (), value, keyword.line))
        elif conditions or self.bias or not (isinstance(value, float) and 1e-15 <= value <= 1e15):
            raise keyword.error(
                "without word, a feature can only be the one bias: feature L = 1; "
                "or be about a list, a pattern, a category or the document's characters"
            )
        else:
            self.bias = value

    def subject(self, name: str) -> Subject | None:
        self.unused.pop(name, None)
        if name != "category" or any(
            name in own for own in (self.subjects, self.bands, self.label_names)
        ):
            return self.subjects.get(name)
        if self.scanner.next.kind in ("name", "string"):
            return Subject("category", self.scanner.word("a category").text)
        return EVERY_CATEGORY

    def add_flag(self, keyword: Symbol, rule: FlagRule) -> None:
        kind = rule.subject.kind
        needs = attributes_in(rule.value) - ({"count"} if kind in ("list", "pattern") else set())
        for name in sorted(needs.union(bands.attribute for bands in rule.conditions)):
            if self.attributes[name] is not DOCUMENT_ATTRIBUTES["characters"]:
                raise keyword.error(f"{name} describes a word, and this feature is about a {kind}")
        for other in self.flags:
            if other.subject == rule.subject and (
                kind == "category" or other.conditions == rule.conditions
            ):
                raise keyword.error(f"line {other.line} already has a feature for this {kind}")
        self.flags.append(rule)
        if len(self.flags) > limits.TEMPLATE_FLAGS:
            raise keyword.error(f"over the limit of {limits.TEMPLATE_FLAGS} features without word")

    def normalise_statement(self, keyword: Symbol) -> None:
        norm = self.scanner.name("l1, l2 or none")
        if norm.text.lower() not in _NORMS:
            raise norm.error(f"unknown norm {norm.text!r}; {suggest(norm.text, _NORMS)}")
        if self.norm is not None:
            raise keyword.error("a template is normalised only once")
        self.norm = _NORMS[norm.text.lower()]

    def sum(self) -> Expression:
        left = self.product()
        while self.scanner.next.text in ("+", "-"):
            operator = self.scanner.take()
            left = self.call(operator, operator.text, left, self.product())
        return left

    def product(self) -> Expression:
        left = self.power()
        while self.scanner.next.text in ("*", "/"):
            operator = self.scanner.take()
            left = self.call(operator, operator.text, left, self.power())
        return left

    def power(self) -> Expression:
        first = self.scanner.next
        self.depth += 1
        if self.depth > limits.TEMPLATE_NESTING:
            raise first.error(_TOO_DEEP)
        if self.scanner.accept("-"):
            result: Expression = self.call(first, "-", 0.0, self.power())
        else:
            result = self.atom()
            if self.scanner.accept("^") or self.scanner.accept("**"):
                result = self.call(first, "^", result, self.power())
        self.depth -= 1
        return result

    def atom(self) -> Expression:
        if self.scanner.next.kind == "number":
            return self.scanner.number()
        if self.scanner.accept("("):
            inner = self.sum()
            self.scanner.expect(")")
            return inner
        name = self.scanner.name("a number, a name or '('")
        if name.text in FUNCTIONS:
            return self.function(name)
        if name.text in self.values:
            return self.values[name.text]
        if name.text in self.subjects:
            raise name.error(f"{name.text} is not a number: write feature {name.text} & L = count")
        if name.text in self.bands or name.text in self.label_names:
            raise name.error(f"template {name.text} is not a number: use a weight table over it")
        if self.attribute(name, also_known=[*self.values, *FUNCTIONS]).kind == "category":
            raise name.error(f"{name.text} is not a number: give it a template and a weight table")
        return name.text

    def function(self, name: Symbol) -> Call:
        self.scanner.expect("(")
        arguments = [self.sum()]
        while self.scanner.accept(","):
            arguments.append(self.sum())
        self.scanner.expect(")")
        if len(arguments) != FUNCTIONS[name.text]:
            raise name.error(f"{name.text} takes {FUNCTIONS[name.text]} argument(s)")
        return self.call(name, name.text, *arguments)

    def call(self, place: Symbol, function: str, *arguments: Expression) -> Call:
        # Measured with `let` names written out: a few lines could double the work many times.
        parts = [self.measures[id(part)] for part in arguments if isinstance(part, Call)]
        operations = 1 + sum(size for size, _ in parts)
        nesting = 1 + max((depth for _, depth in parts), default=0)
        if nesting > limits.TEMPLATE_NESTING:
            raise place.error(_TOO_DEEP)
        if operations > limits.TEMPLATE_OPERATIONS:
            raise place.error(f"over the limit of {limits.TEMPLATE_OPERATIONS:,} operations")
        call = Call(function, arguments)
        self.measures[id(call)] = operations, nesting
        return call

    def new_name(self) -> str:
        name = self.scanner.name()
        taken = (
            self.bands,
            self.label_names,
            self.values,
            self.subjects,
            ATTRIBUTES,
            FUNCTIONS,
            ("word", "label"),
        )
        if any(name.text in names for names in taken):
            raise name.error(f"the name {name.text!r} is already taken")
        return name.text

    def known_bands(self, name: Symbol) -> Bands:
        if name.text in self.label_names:
            raise name.error("the weights of labels are learnt, so a table cannot set them")
        if name.text not in self.bands:
            hint = suggest(name.text, [*self.bands, *self.label_names, *self.subjects, "word"])
            raise name.error(f"unknown template {name.text!r}; {hint}")
        return self.bands[name.text]

    def attribute(self, name: Symbol, also_known: list[str]) -> Attribute:
        if name.text not in ATTRIBUTES and not registry.sole_offer("attribute", name.text):
            if name.text in DOCUMENT_ATTRIBUTES:
                return self.attributes.setdefault(name.text, DOCUMENT_ATTRIBUTES[name.text])
            known = [*ATTRIBUTES, *DOCUMENT_ATTRIBUTES, *registry.offers("attribute"), *also_known]
            hint = suggest(name.text, known)
            raise name.error(f"unknown name {name.text!r}; {hint}")
        self.attributes[name.text] = registry.find("attribute", name.text, ATTRIBUTES)
        return self.attributes[name.text]

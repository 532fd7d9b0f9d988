"""Parse a template. Nothing in it is ever run as code."""

from __future__ import annotations

from collections.abc import Callable

from ... import limits, registry
from ...errors import suggest
from .attributes import ATTRIBUTES, Attribute
from .bands import read_bands
from .scanner import Scanner, Symbol
from .tree import Bands, Call, Expression, Rule, Template, Weight, attributes_in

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
        self.bias = 0.0
        self.norm: int | None = None
        self.depth = 0
        self.measures: dict[int, tuple[int, int]] = {}  # id of a Call: (operations, nesting)

    def template(self) -> Template:
        statements: dict[str, Callable[[Symbol], None]] = {
            "template": self.template_statement,
            "weight": self.weight_statement,
            "let": self.let_statement,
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
        used = {bands.attribute for rule in self.rules for bands in rule.conditions}
        used.update(*(attributes_in(rule.value) for rule in self.rules))
        attributes = {name: self.attributes[name] for name in sorted(used)}
        return Template(tuple(self.rules), self.bias, self.norm or 0, attributes)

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
        while not parts or self.scanner.accept("&"):
            part = self.scanner.name("word or a template")
            if parts.setdefault(part.text, part) is not part:
                raise part.error(f"{part.text!r} appears twice")
        conditions = tuple(
            self.known_bands(part)
            for name, part in parts.items()
            if name != "word" and name not in self.label_names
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
        elif conditions or self.bias or not (isinstance(value, float) and 1e-15 <= value <= 1e15):
            raise keyword.error("without word, a feature can only be the one bias: feature L = 1")
        else:
            self.bias = value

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
            hint = suggest(name.text, [*self.bands, *self.label_names, "word"])
            raise name.error(f"unknown template {name.text!r}; {hint}")
        return self.bands[name.text]

    def attribute(self, name: Symbol, also_known: list[str]) -> Attribute:
        if name.text not in ATTRIBUTES and not registry.sole_offer("attribute", name.text):
            hint = suggest(name.text, [*ATTRIBUTES, *registry.offers("attribute"), *also_known])
            raise name.error(f"unknown name {name.text!r}; {hint}")
        self.attributes[name.text] = registry.find("attribute", name.text, ATTRIBUTES)
        return self.attributes[name.text]

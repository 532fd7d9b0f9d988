"""Sort Chinese text into categories with a maximum entropy model."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .analysis.convergence import trace_training as trace_training
    from .analysis.evaluate import evaluate as evaluate
    from .analysis.inspection import inspect as inspect
    from .analysis.steps import document_steps as document_steps
    from .analysis.steps import named_features as named_features
    from .corpus.read import read_corpus as read_corpus
    from .document import Document as Document
    from .errors import MaxentError as MaxentError
    from .errors import MaxentWarning as MaxentWarning
    from .experiments.audit import audit as audit
    from .experiments.compare import compare as compare
    from .experiments.tune import tune as tune
    from .maxent.events import EventCollection as EventCollection
    from .maxent.fit import fit as fit
    from .maxent.model import MaxentModel as MaxentModel
    from .maxent.smoothing import Smoothing as Smoothing
    from .metrics import Evaluation as Evaluation
    from .model.classifier import Classifier as Classifier
    from .model.classifier import load as load
    from .model.exporting import export as export
    from .model.prediction import Prediction as Prediction
    from .recipe import Recipe as Recipe
    from .training.options import make_recipe as make_recipe
    from .training.train import train as train

# Imported on first use, so that classifying does not pay for training.
_HOMES = {
    "trace_training": "analysis.convergence",
    "compare": "experiments.compare",
    "evaluate": "analysis.evaluate",
    "inspect": "analysis.inspection",
    "document_steps": "analysis.steps",
    "named_features": "analysis.steps",
    "tune": "experiments.tune",
    "audit": "experiments.audit",
    "read_corpus": "corpus.read",
    "Document": "document",
    "MaxentError": "errors",
    "MaxentWarning": "errors",
    "export": "model.exporting",
    "EventCollection": "maxent.events",
    "fit": "maxent.fit",
    "MaxentModel": "maxent.model",
    "Smoothing": "maxent.smoothing",
    "Evaluation": "metrics",
    "Classifier": "model.classifier",
    "load": "model.classifier",
    "Prediction": "model.prediction",
    "Recipe": "recipe",
    "make_recipe": "training.options",
    "train": "training.train",
}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

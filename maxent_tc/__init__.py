"""Sort Chinese text into categories with a maximum entropy model."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from .classifier import Classifier as Classifier
    from .classifier import load as load
    from .corpus.read import Corpus as Corpus
    from .corpus.read import read_corpus as read_corpus
    from .document import Document as Document
    from .errors import CorpusError as CorpusError
    from .errors import MaxentError as MaxentError
    from .errors import MaxentWarning as MaxentWarning
    from .errors import MissingLibraryError as MissingLibraryError
    from .errors import ModelFileError as ModelFileError
    from .errors import PluginError as PluginError
    from .errors import RecipeError as RecipeError
    from .errors import TemplateError as TemplateError
    from .errors import TooFewDocumentsError as TooFewDocumentsError
    from .evaluation.evaluate import evaluate as evaluate
    from .evaluation.old_and_new import ModelComparison as ModelComparison
    from .evaluation.old_and_new import compare_models as compare_models
    from .experiments.audit import Audit as Audit
    from .experiments.audit import Suspect as Suspect
    from .experiments.audit import audit as audit
    from .experiments.compare import compare as compare
    from .experiments.comparison import Comparison as Comparison
    from .experiments.convergence import Convergence as Convergence
    from .experiments.convergence import trace_training as trace_training
    from .experiments.paper import compare_as_paper as compare_as_paper
    from .experiments.tune import Tuning as Tuning
    from .experiments.tune import tune as tune
    from .explain.explanation import Explanation as Explanation
    from .explain.inspection import Inspection as Inspection
    from .explain.inspection import inspect as inspect
    from .explain.steps import DocumentSteps as DocumentSteps
    from .explain.steps import Feature as Feature
    from .explain.steps import document_steps as document_steps
    from .explain.steps import named_features as named_features
    from .exporting.export import export as export
    from .maxent.events import EventCollection as EventCollection
    from .maxent.fit import fit as fit
    from .maxent.model import MaxentModel as MaxentModel
    from .maxent.smoothing import Smoothing as Smoothing
    from .monitoring.drift import Drift as Drift
    from .monitoring.drift import drift as drift
    from .monitoring.sampling import sample as sample
    from .prediction import Prediction as Prediction
    from .prediction import Predictions as Predictions
    from .recipe import Recipe as Recipe
    from .support.progress import Progress as Progress
    from .training.options import make_recipe as make_recipe
    from .training.train import train as train
    from .validation.label_sets import MultiLabelEvaluation as MultiLabelEvaluation
    from .validation.metrics import Evaluation as Evaluation
    from .validation.metrics import Level as Level
    from .validation.metrics import OperatingPoint as OperatingPoint
    from .validation.metrics import Scores as Scores
    from .validation.verdict import Verdict as Verdict

# Imported on first use, so that classifying does not pay for training.
_HOMES = {
    "trace_training": "experiments.convergence",
    "compare": "experiments.compare",
    "evaluate": "evaluation.evaluate",
    "inspect": "explain.inspection",
    "document_steps": "explain.steps",
    "named_features": "explain.steps",
    "tune": "experiments.tune",
    "audit": "experiments.audit",
    "read_corpus": "corpus.read",
    "Document": "document",
    "MaxentError": "errors",
    "MaxentWarning": "errors",
    "export": "exporting.export",
    "EventCollection": "maxent.events",
    "fit": "maxent.fit",
    "MaxentModel": "maxent.model",
    "Smoothing": "maxent.smoothing",
    "Evaluation": "validation.metrics",
    "Classifier": "classifier",
    "load": "classifier",
    "Prediction": "prediction",
    "Predictions": "prediction",
    "Recipe": "recipe",
    "make_recipe": "training.options",
    "train": "training.train",
    "CorpusError": "errors",
    "RecipeError": "errors",
    "TemplateError": "errors",
    "TooFewDocumentsError": "errors",
    "ModelFileError": "errors",
    "PluginError": "errors",
    "MissingLibraryError": "errors",
    "Explanation": "explain.explanation",
    "Inspection": "explain.inspection",
    "Convergence": "experiments.convergence",
    "DocumentSteps": "explain.steps",
    "Feature": "explain.steps",
    "Audit": "experiments.audit",
    "Suspect": "experiments.audit",
    "Comparison": "experiments.comparison",
    "compare_models": "evaluation.old_and_new",
    "ModelComparison": "evaluation.old_and_new",
    "Level": "validation.metrics",
    "MultiLabelEvaluation": "validation.label_sets",
    "Tuning": "experiments.tune",
    "compare_as_paper": "experiments.paper",
    "Corpus": "corpus.read",
    "OperatingPoint": "validation.metrics",
    "Scores": "validation.metrics",
    "drift": "monitoring.drift",
    "Drift": "monitoring.drift",
    "sample": "monitoring.sampling",
    "Verdict": "validation.verdict",
    "Progress": "support.progress",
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

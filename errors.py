"""Expected failures. Each carries one sentence fit to show a person, and an exit status."""


class CutlineError(Exception):
    """The base of every failure that Cutline can explain."""

    exit_status = 2


class InputError(CutlineError, ValueError):
    """A file, an option or a workspace cannot be used as given."""


class NoThresholdError(CutlineError):
    """No model has a threshold that is fit to use."""

    exit_status = 1


class ServiceError(CutlineError):
    """Label Studio, an embeddings server or a model hub failed."""

    exit_status = 3

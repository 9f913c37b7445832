"""`Workspace` joins the steps. The command line, the app and Python programs all call it."""

from .blending import Blending
from .browsing import Browsing
from .calibrating import BATCH_SIZE
from .exporting import Exporting
from .importing import Importing
from .labels import Labels
from .scoring import Scoring
from .studio import Studio
from .systems import Systems

__all__ = ["BATCH_SIZE", "Workspace"]


class Workspace(Importing, Scoring, Labels, Studio, Blending, Systems, Exporting, Browsing):
    """One SQLite file of rows, scores and labels, made if it does not exist.

    Methods may be called from several threads, and other processes may use the same file.
    Each step's code is imported when it is first needed, which keeps start-up short.
    """

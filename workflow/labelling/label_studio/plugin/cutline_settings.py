"""Label Studio's Django settings, with Cutline's additions.

This folder runs inside the server's own environment, and imports nothing from Cutline.
"""

import os

# Label Studio's settings read themselves back through Django while they are being imported.
os.environ["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"

from label_studio.core.settings.label_studio import *  # noqa: F403
from label_studio.core.settings.label_studio import MIDDLEWARE

SESSION_COOKIE_NAME = os.environ["LABEL_STUDIO_SESSION_COOKIE_NAME"]
ROOT_URLCONF = "cutline_views"
MIDDLEWARE = [*MIDDLEWARE, "cutline_views.announce"]

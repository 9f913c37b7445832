"""Parts that several panes and dialogs share."""

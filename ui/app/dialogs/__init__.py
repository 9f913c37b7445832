"""Questions put to the user. Each gives its answer back, or None when cancelled."""

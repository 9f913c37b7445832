"""The thresholds file and its graders. Importing it loads only the standard library."""

"""How often the default grader errs on unseen questions: `python -m benchmarks.grader`."""

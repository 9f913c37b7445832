"""Everything that the guarantee rests on. It uses no model of the labels.

The method is Learn then Test (Angelopoulos, Bates, Candès, Jordan and Lei 2021): each candidate
cut is a hypothesis, and the family-wise error rate is held to 1 - confidence. In reading order:

    binomial            exact sequential and fixed-sample tests of one rate
    stream              the rows in a random order, and each cut's hits and misses along it
    clusters            the discount for copies of a row and answers to one question
    fixed_sequence      many cuts of one model for the alpha of one test
    alpha_budget        the split of alpha among all the tests that a workspace ever runs
    tested_scores       the check that a model's scores are still those that were tested
    preregistration     what is fixed before a test's labels, and when labels carry over
    fixed_sample_test   labels that were there before the target was
    prevalence          precision at another share of positives
    certificate         the loosest certified cut, and the promise in words
"""

"""Random tests that say what they have checked, so that none can pass by checking nothing."""

from collections import Counter
from functools import wraps
from inspect import Signature
from random import Random


def on_seeds(seeds, /, **least):
    """Call `check(rng)` with each seed. It yields the name of each case that it has checked.

    `least` is how often each must come up: about four fifths of what does, which leaves room for
    the product to change but not for it to refuse or pass over the cases.
    """

    def as_test(check):
        @wraps(check)
        def test():
            met = Counter()
            for seed in seeds:
                try:
                    met.update(check(Random(seed)))
                except Exception as error:
                    error.add_note(f"With the seed {seed}.")
                    raise
            assert met >= Counter(least), f"Too few cases: {dict(met)}, where {least} are needed."

        test.__signature__ = Signature()  # Or pytest would look for a fixture called rng.
        return test

    return as_test

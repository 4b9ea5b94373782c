"""Released names."""

from reviews.rules.network.forecast import Forecast, Frame, frame_of  # noqa: F401

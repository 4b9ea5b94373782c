"""Released names."""

from reviews.messaging.freshness import Overtaken, current_notice  # noqa: F401
from reviews.messaging.owned_tasks import OwnedTask, open_tasks, with_tasks_of  # noqa: F401
from reviews.queries.summaries import snapshot_now as ledger_now  # noqa: F401
from reviews.rules.spending import UNDER_WAY_FOR as ASSUMED_LENGTH  # noqa: F401

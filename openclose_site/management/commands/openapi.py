import json
from typing import Any

from openclose_site.api.urls import api
from programmes.terminal import TerminalCommand


class Command(TerminalCommand):
    help = "Print the API's OpenAPI schema."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(json.dumps(api.get_openapi_schema(), indent=1))

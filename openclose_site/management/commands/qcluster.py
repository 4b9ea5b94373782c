import os
from typing import Any

from django_q.management.commands import qcluster

from openclose_site.cluster import Supervisor
from programmes.terminal import TerminalCommand


class Command(TerminalCommand, qcluster.Command):
    help = "Run the background jobs, starting afresh if a worker is killed or the work stalls."

    def handle(self, *args: Any, **options: Any) -> None:
        if options["cluster_name"]:
            os.environ["Q_CLUSTER_NAME"] = options["cluster_name"]
        Supervisor().run(once=options["run_once"])

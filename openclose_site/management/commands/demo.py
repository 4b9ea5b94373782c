import signal
import socket
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError, CommandParser
from django.core.servers.basehttp import get_internal_wsgi_application, run

from openclose_site.backends import DEMO_USERNAME
from openclose_site.demo import mail, running
from openclose_site.demo.portfolio import demo_programmes, load_portfolio
from programmes.refusals import Refused
from programmes.terminal import TerminalCommand
from reviews import report
from reviews.actions.weekly import run_review

HOST = "127.0.0.1"


class Command(TerminalCommand):
    help = "Load an invented portfolio, review it through a real worker, and serve the site."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="Or the next one that is free.")
        parser.add_argument("--no-serve", action="store_true", help="Stop after the table.")

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.PRODUCTION:
            raise CommandError("The demo makes a login and invented data, so not in production.")
        call_command("migrate", verbosity=0)
        if not demo_programmes().exists():
            self.stderr.write("Loading the demo portfolio and its history…", style_func=str)
            try:
                load_portfolio(with_past_year=True)
            except Refused as refusal:
                raise CommandError(f"The demo could not be loaded: {refusal}") from None

        # However this process is told to stop, it stops its worker first.
        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, signal.default_int_handler)
        port = options["port"] if options["no_serve"] else _free_port(options["port"])
        site_url = f"http://{HOST}:{port}"
        with (
            suppress(KeyboardInterrupt),
            mail.kept_on_this_machine(site_url) as environment,
            running.worker(environment) as worker,
        ):
            running.review_through(worker, demo_programmes())
            result = run_review(programmes=demo_programmes())
            report.print_table(self.stdout, result.readings, result.missing)
            mail.send()
            emails = "\n".join(mail.listing())
            login = f"Sign in as {DEMO_USERNAME} with the password {running.fresh_login()}"
            if options["no_serve"]:
                self.stdout.write(f"\n{login}\n\n{emails}")
                return
            self.stdout.write(f"\nOpenclose is at {site_url}/\n{login}\n\n{emails}")
            self.stdout.write("\nCtrl-C stops it.")
            self.stdout.flush()
            run(HOST, port, get_internal_wsgi_application(), threading=True)


def _free_port(first: int) -> int:
    for port in range(max(first, 1), min(first + 20, 65536)):
        with socket.socket() as probe, suppress(OSError):
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind((HOST, port))
            return port
    raise CommandError(f"No port from {first} on is free; choose another with --port.")

"""Which tests `make test` runs, and which CI then runs on PostgreSQL. Each is in one or both."""

NOT_QUICK = {"browser", "postgres", "processes", "slow"}
DATABASE_FIXTURES = {"db", "django_db_setup", "live_server", "transactional_db"}


def is_quick(item):
    return NOT_QUICK.isdisjoint(marker.name for marker in item.iter_markers())


def uses_database(item):
    is_marked = item.get_closest_marker("django_db") is not None
    return is_marked or not DATABASE_FIXTURES.isdisjoint(item.fixturenames)


SUITES = {"quick": is_quick, "rest": lambda item: not is_quick(item) or uses_database(item)}


def pytest_addoption(parser):
    parser.addoption(
        "--suite",
        choices=list(SUITES),
        help="quick: what `make test` runs. rest: every other test, and all that use a database.",
    )


def pytest_collection_modifyitems(config, items):
    if belongs := SUITES.get(config.getoption("suite")):
        config.hook.pytest_deselected(items=[item for item in items if not belongs(item)])
        items[:] = filter(belongs, items)

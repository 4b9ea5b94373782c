from openclose_site.tests.desk.conftest import (  # noqa: F401
    _on_a_monday,
    administrator,
    allowance,
    manager,
    network,
    sign_in,
)
